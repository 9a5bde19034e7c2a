import { setFlagsFromString } from 'node:v8';

/** For a process that stays. Left to grow, V8's young generation alone takes 100 MB under load. */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
}

/** Only a collection frees buffers, and reading transcripts leaves 60 MB of them between two. */
export function collectOften(): void {
  setFlagsFromString('--optimize-for-size');
}
