import type { Result } from '../../protocol/methods.ts';
import type { Project } from '../../protocol/sessions.ts';
import type { TimelineRef } from '../../protocol/timeline.ts';
import { authorOf } from '../devices/devices.ts';
import type { HistoryHandlers } from '../history/service.ts';
import type { Notifier } from '../notifications/notifier.ts';
import type { remoteMethods } from '../../protocol/methods/remote.ts';
import { readImage } from '../outbox/images.ts';
import { noSuchMessage, Outbox } from '../outbox/outbox.ts';
import type { OpenSession } from '../sessions/session.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { Database } from '../store/database.ts';
import type { Timeline } from '../timeline/timeline.ts';
import { listFolders, readProjectFile } from '../workspace/files.ts';
import { realFolder } from '../workspace/paths.ts';
import { presentFiles, setTrust, trustIn } from '../workspace/projects.ts';
import type { Handlers } from './router.ts';

export interface Services {
  reinsHome: string;
  appdata: Database;
  timeline: Database;
  sessions: Sessions;
  notifier: Notifier;
  status(): Result<'daemon.status'>;
  link(cwd?: string): string;
  quit(): void;
}

/** Each method, as a call on the part of the daemon whose job it is. */
export function handlers(
  services: Services,
): Omit<Handlers, keyof HistoryHandlers | keyof typeof remoteMethods> {
  const { reinsHome, appdata, sessions } = services;
  const { approvals } = sessions;

  const holding = (queueId: string): OpenSession =>
    sessions.get(Outbox.sessionOf(appdata, queueId) ?? noSuchMessage(queueId));
  const timeline = ({ sessionId, subagent }: TimelineRef): Timeline =>
    sessions.get(sessionId).conversation.timelines.existing(subagent);

  function project(named: string): Project {
    const cwd = realFolder(named);
    const files = sessions.engines.flatMap((engine) => engine.projectFiles);
    return { cwd, trusted: trustIn(appdata, cwd), configuration: presentFiles(cwd, files) };
  }

  return {
    'daemon.status': () => services.status(),
    'daemon.link': ({ cwd }) => ({ url: services.link(cwd && realFolder(cwd)) }),
    'daemon.quit': () => {
      services.quit();
      return { pid: process.pid };
    },

    'engine.list': () => {
      const engines = sessions.engines.map(({ info }) => info);
      return { engines, preferred: sessions.lastEngine.read() ?? engines[0]?.engine ?? '' };
    },
    'engine.status': ({ engine }) => sessions.engine(engine).status(),
    'engine.useKey': async ({ engine, key }) => {
      await sessions.engine(engine).useKey(key);
      return sessions.engine(engine).status();
    },

    'folder.list': ({ path }) => listFolders(path),
    'project.inspect': ({ cwd }) => project(cwd),
    'project.trust': ({ cwd, trusted }) => {
      setTrust(appdata, realFolder(cwd), trusted);
      sessions.announceAll();
      return project(cwd);
    },
    'file.read': ({ sessionId, path }) =>
      readProjectFile({ cwd: sessions.get(sessionId).conversation.record.cwd, reinsHome }, path),
    'image.read': ({ sessionId, imageId }) =>
      readImage([appdata, services.timeline], sessionId, imageId),

    'session.create': (params) => sessions.create(params),
    'session.detail': ({ sessionId }) => sessions.get(sessionId).detail(),
    'session.configure': (params) => sessions.configure(params),
    'session.organize': ({ sessionId, ...changes }) => {
      const session = sessions.get(sessionId);
      session.organize(changes);
      return session.summary();
    },
    'session.delete': (params) => sessions.delete(params),
    'session.handBack': ({ sessionId }) => sessions.get(sessionId).handBack(),
    'session.seen': ({ sessionId }) => services.notifier.seen(sessionId),
    'session.prepare': (params) => sessions.prepare(params),
    'session.stop': ({ sessionId }) => {
      const session = sessions.get(sessionId);
      session.runner.stop();
      return session.summary();
    },
    'task.stop': ({ sessionId, taskId }) => sessions.get(sessionId).stopTask(taskId),

    'message.send': (message, { device }) =>
      sessions.get(message.sessionId).send(message, authorOf(device)),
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
