export const WAITS_IN_TERMINAL = 'Needs you, in a terminal';

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function age(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  const days = Math.floor(minutes / 1440);
  if (minutes < 1) return 'now';
  if (minutes < 60) return `${minutes}m`;
  if (days < 1) return `${Math.floor(minutes / 60)}h`;
  return days < 365 ? `${days}d` : `${Math.floor(days / 365)}y`;
}

export function firstLine(text: string): string {
  return /\S.{0,300}/.exec(text)?.[0] ?? '';
}
