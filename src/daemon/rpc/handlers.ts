import { THIS_BUILD } from '../../client/versions.ts';
import type { Method, Result } from '../../protocol/methods.ts';
import type { TimelineRef } from '../../protocol/timeline.ts';
import type { Core } from '../core.ts';
import { authorOf } from '../devices/devices.ts';
import type { Notifier } from '../notifications/notifier.ts';
import { readImage } from '../outbox/images.ts';
import { noSuchMessage, Outbox } from '../outbox/outbox.ts';
import type { OpenSession } from '../sessions/session.ts';
import type { Succession } from '../succession.ts';
import type { Timeline } from '../timeline/timeline.ts';
import type { Upkeep } from '../upkeep/upkeep.ts';
import { realFolder } from '../workspace/paths.ts';
import type { Handlers } from './router.ts';

interface Services {
  notifier: Notifier;
  status(): Result<'daemon.status'>;
  link(cwd?: string): string;
  quit(): void;
  succession: Succession;
  upkeep: Upkeep;
}

type Family =
  | 'daemon'
  | 'engine'
  | 'image'
  | 'task'
  | 'message'
  | 'outbox'
  | 'approval'
  | 'question'
  | 'rule';
type Served =
  | Exclude<Extract<Method, `${Family}.${string}`>, 'daemon.doctor'>
  | `session.${'detail' | 'configure' | 'organize' | 'delete' | 'handBack' | 'seen' | 'prepare' | 'stop'}`
  | `timeline.${'row' | 'body' | 'renew' | 'release'}`;

/** Each method, as a call on the part of the daemon whose job it is. */
export function handlers({ sessions, stores }: Core, services: Services): Pick<Handlers, Served> {
  const { appdata, accounts } = stores;
  const { approvals } = sessions;

  const holding = (queueId: string): OpenSession =>
    sessions.get(Outbox.sessionOf(appdata, queueId) ?? noSuchMessage(queueId));
  const timeline = ({ sessionId, subagent }: TimelineRef): Timeline =>
    sessions.get(sessionId).conversation.timelines.existing(subagent);

  return {
    'daemon.hello': (_, peer) => {
      peer.hasSaidHello = true;
      return THIS_BUILD;
    },
    'daemon.status': () => services.status(),
    'daemon.link': ({ cwd }) => ({ url: services.link(cwd && realFolder(cwd)) }),
    'daemon.quit': () => {
      services.quit();
      return { pid: process.pid };
    },
    'daemon.backUp': async () => ({ paths: await services.upkeep.backUpNow() }),
    'daemon.replace': ({ command }) => ({ now: services.succession.ask(command) }),

    'engine.list': () => {
      const engines = sessions.engines.map(({ info }) => info);
      return { engines, preferred: sessions.lastEngine.read() ?? engines[0]?.engine ?? '' };
    },
    'engine.status': ({ engine, accountId }) =>
      sessions.engine(engine).status(accounts.credentials(engine, accountId)),
    'engine.useKey': async ({ engine, key }) => {
      await sessions.engine(engine).useKey(key);
      return sessions.engine(engine).status();
    },
    'engine.commands': async ({ engine, cwd }) => ({
      commands: await sessions.engine(engine).commands(sessions.freshSpec(realFolder(cwd))),
    }),

    'image.read': ({ sessionId, imageId }) =>
      readImage([appdata, stores.timeline], sessionId, imageId),

    'session.detail': ({ sessionId }, peer) => peer.detailOf(sessions.get(sessionId)),
    'session.configure': (params) => sessions.configure(params),
    'session.organize': ({ sessionId, ...changes }) => {
      const session = sessions.get(sessionId);
      session.organize(changes);
      return session.summary();
    },
    'session.delete': async (params) => {
      await sessions.delete(params);
      await services.upkeep.forget(params.sessionId);
    },
    'session.handBack': ({ sessionId }) => sessions.get(sessionId).handBack(),
    'session.seen': ({ sessionId }) => services.notifier.seen(sessionId),
    'session.prepare': (params) => sessions.prepare(params),
    'session.stop': ({ sessionId, runId }) => {
      const session = sessions.get(sessionId);
      // A Stop that was pressed offline can arrive during a later run.
      if (runId === undefined || runId === session.runner.runId) session.runner.stop();
      return session.summary();
    },
    'task.stop': ({ sessionId, taskId }) => sessions.get(sessionId).stopTask(taskId),

    'message.send': (message, { device }) =>
      sessions.get(message.sessionId).send(message, { by: authorOf(device) }),
    'outbox.get': ({ queueId }) => holding(queueId).conversation.outbox.get(queueId),
    'outbox.edit': ({ queueId, text }, { device }) =>
      holding(queueId).changeOutbox((outbox) => outbox.edit(queueId, text, authorOf(device))),
    'outbox.move': ({ queueId, before }) =>
      holding(queueId).changeOutbox((outbox) => outbox.move(queueId, before)),
    'outbox.sendNow': ({ queueId }) =>
      holding(queueId).changeOutbox((outbox) => outbox.expedite(queueId)),
    'outbox.remove': ({ queueId }) =>
      holding(queueId).changeOutbox((outbox) => outbox.remove(queueId)),
    'outbox.resend': ({ queueId, operationId }) => holding(queueId).resend(queueId, operationId),
    'outbox.resume': ({ sessionId }) =>
      sessions.get(sessionId).changeOutbox((outbox) => outbox.setHeld(false)),

    'approval.list': (params, { device }) => {
      const sessionId = params.sessionId ?? device.sessionId;
      return {
        approvals: sessionId ? sessions.get(sessionId).detail().approvals : approvals.list(),
      };
    },
    'approval.answer': (answer, { device }) => approvals.answer(answer, device.name),
    'approval.log': ({ sessionId }) => ({
      log: approvals.log(sessions.get(sessionId).conversation.sessionId),
    }),
    'question.answer': (answer, { device }) =>
      sessions.get(answer.sessionId).answerQuestion(answer, device),
    'rule.list': () => ({ rules: approvals.rules.list() }),
    'rule.revoke': ({ ruleId }) => approvals.rules.revoke(ruleId),

    'timeline.row': (params) =>
      sessions.get(params.sessionId).conversation.timelines.subagentRow(params.rowId) ??
      timeline(params).existing(params.rowId),
    'timeline.body': (params) =>
      timeline(params).body(params.rowId, params.part, params.offset ?? 0),
    'timeline.renew': ({ lease }, peer) => peer.renew(lease),
    'timeline.release': ({ lease }, peer) => peer.release(lease),
  };
}
