import * as z from 'zod';
import { log } from '../../platform/log.ts';
import { asReinsError, ReinsError } from '../../protocol/errors.ts';
import { failure, type Reply, type RequestId } from '../../protocol/frames.ts';
import { methods, type Method, type Params, type Result } from '../../protocol/methods.ts';
import type { Database } from '../store/database.ts';
import { atMostOnce, digestOf } from '../store/operations.ts';
import { checkGrant, checkGuest, type Lookups, type Named } from './authorise.ts';
import type { Peer } from './peer.ts';

const REMEMBERED_MUTATIONS = 2000;

/** A handler whose method has nothing to say may return nothing. */
type Returned<M extends Method> = Result<M> extends Record<string, never> ? void : Result<M>;

export type Handlers = {
  [M in Method]: (params: Params<M>, peer: Peer) => Returned<M> | Promise<Returned<M>>;
};

type HoldSession = (sessionId: string) => Disposable;

const Request = z.object({
  id: z.union([z.string().max(200), z.number()]),
  method: z.string().max(200),
  params: z.unknown().optional(),
});

/** Every request of every client passes here: it is parsed, authorised, and done once. */
export class Router {
  readonly #handlers: Handlers;
  readonly #lookups: Lookups;
  readonly #appdata: Database;
  readonly #holdSession: HoldSession;
  readonly #mutations = new Map<string, { digest: string; result: Promise<unknown> }>();

  /** `holdSession` keeps the session that a request names in memory until it is answered. */
  constructor(handlers: Handlers, lookups: Lookups, appdata: Database, holdSession: HoldSession) {
    this.#holdSession = holdSession;
    this.#appdata = appdata;
    this.#lookups = lookups;
    this.#handlers = handlers;
  }

  async answer(frame: string, peer: Peer): Promise<Reply> {
    let id: RequestId = null;
    try {
      const json = parseJson(frame);
      id = Request.pick({ id: true }).safeParse(json).data?.id ?? null;
      const request = parse(Request, json, 'malformed-request');
      return { id, result: (await this.#route(request, peer)) ?? {} };
    } catch (error) {
      if (!(error instanceof ReinsError)) log.error('A request failed', { error });
      return failure(id, asReinsError(error));
    }
  }

  #route(request: z.infer<typeof Request>, peer: Peer): unknown {
    if (!Object.hasOwn(methods, request.method)) {
      throw new ReinsError('unknown-method', `There is no method "${request.method}".`);
    }
    const method = request.method as Method;
    const { mutates, params: schema } = methods[method];
    checkGrant(peer.device, method);
    const params = parse<unknown>(schema, request.params ?? {}, 'invalid-params');
    if (peer.device.sessionId)
      checkGuest(peer.device.sessionId, method, params as Named, this.#lookups);
    const handler = this.#handlers[method] as (params: unknown, peer: Peer) => unknown;
    const work = async (): Promise<unknown> => {
      const { sessionId } = params as Named;
      using _held = sessionId ? this.#holdSession(sessionId) : undefined;
      return await handler(params, peer);
    };
    // Scripts count 1, 2, 3 on every connection, so only a string names a request for good.
    if (!mutates || typeof request.id === 'number') return work();
    const key = `${peer.device.deviceId} ${request.id}`;
    const durably = (): Promise<unknown> => atMostOnce(this.#appdata, key, work);
    return this.#once(
      key,
      digestOf([method, params]),
      'durable' in methods[method] ? durably : work,
    );
  }

  #once(key: string, digest: string, work: () => Promise<unknown>): Promise<unknown> {
    const first = this.#mutations.get(key) ?? { digest, result: work() };
    if (first.digest !== digest) {
      throw new ReinsError('conflict', 'That request id was already used for another request.');
    }
    this.#mutations.set(key, first);
    const [oldest = key] = this.#mutations.keys();
    if (this.#mutations.size > REMEMBERED_MUTATIONS) this.#mutations.delete(oldest);
    return first.result;
  }
}

function parseJson(frame: string): unknown {
  try {
    return JSON.parse(frame);
  } catch {
    throw new ReinsError('malformed-request', 'A request must be one JSON-RPC object.');
  }
}

function parse<T>(schema: z.ZodType<T>, value: unknown, code: ReinsError['code']): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const causes = error.issues
    .slice(0, 3)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message));
  const tooLarge = error.issues.some((issue) => issue.code === 'too_big');
  throw new ReinsError(tooLarge ? 'too-large' : code, `${causes.join('; ')}.`);
}
