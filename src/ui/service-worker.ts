/** Opens the app offline, and shows pushes. It is built alone, so it imports only types. */
import type { Notification as News } from '../protocol/devices.ts';

/** The build fills this in. A change of any file changes it, and so this worker. */
declare const APP: { version: string; files: string[] };

interface Extendable {
  waitUntil(work: Promise<unknown>): void;
}

interface Window {
  focus(): Promise<unknown>;
  postMessage(href: string): void;
}

/** TypeScript's types for workers cannot be loaded beside those for pages. */
declare const self: {
  registration: ServiceWorkerRegistration;
  clients: {
    matchAll(): Promise<Window[]>;
    openWindow(href: string): Promise<unknown>;
    claim(): Promise<void>;
  };
  skipWaiting(): Promise<void>;
  oninstall: (event: Extendable) => void;
  onactivate: (event: Extendable) => void;
  onfetch: (event: { request: Request; respondWith(response: Promise<Response>): void }) => void;
  onpush: (event: Extendable & { data: { json(): News & { computer: string } } }) => void;
  onnotificationclick: (event: Extendable & { notification: Notification }) => void;
};

const { version, files } = APP;

self.oninstall = (event) =>
  event.waitUntil(
    caches
      .open(version)
      .then((cache) => cache.addAll(files))
      .then(() => self.skipWaiting()),
  );

self.onactivate = (event) => event.waitUntil(takeOver());

self.onfetch = (event) => {
  const path = event.request.mode === 'navigate' ? '/' : new URL(event.request.url).pathname;
  if (files.includes(path))
    event.respondWith(
      caches
        .match(path, { cacheName: version, ignoreVary: true })
        .then((kept) => kept ?? fetch(event.request)),
    );
};

self.onpush = (event) => {
  const { title, body, sessionId, computer } = event.data.json();
  const data = `${sessionId ? `/session/${sessionId}` : '/'}?on=${computer}`;
  event.waitUntil(
    self.registration.showNotification(title, {
      body,
      data,
      tag: sessionId,
      icon: '/icon-512.png',
    }),
  );
};

self.onnotificationclick = (event) => {
  event.notification.close();
  event.waitUntil(show(String(event.notification.data)));
};

async function takeOver(): Promise<void> {
  const oldVersions = (await caches.keys()).filter((name) => name !== version);
  for (const name of oldVersions) await caches.delete(name);
  await self.clients.claim();
  // An empty address reloads a page of Reins 0.1.0. Later pages ignore it, and choose their moment.
  if (oldVersions.length > 0)
    for (const window of await self.clients.matchAll()) window.postMessage('');
}

async function show(href: string): Promise<unknown> {
  const [window] = await self.clients.matchAll();
  window?.postMessage(href);
  return window ? window.focus() : self.clients.openWindow(href);
}
