import type { Reason } from '../protocol/relay.ts';

export type Log = (event: string, fields?: Record<string, string | number | undefined>) => void;

/** What a node counts. */
export class Metrics {
  readonly connections = { computer: 0, device: 0 };
  readonly refusals: Partial<Record<Reason['code'], number>> = {};
  envelopes = 0;
  bytes = 0;

  /** In Prometheus's text format. */
  toString(): string {
    const { user, system } = process.cpuUsage();
    return [
      family('reins_relay_connections', labelled('role', this.connections)),
      family('reins_relay_refusals_total', labelled('code', this.refusals)),
      family('reins_relay_envelopes_total', [` ${this.envelopes}`]),
      family('reins_relay_envelope_bytes_total', [` ${this.bytes}`]),
      family('process_cpu_seconds_total', [` ${(user + system) / 1e6}`]),
      family('process_resident_memory_bytes', [` ${process.memoryUsage.rss()}`]),
    ].join('');
  }
}

function labelled(label: string, values: Record<string, number>): string[] {
  return Object.entries(values).map(([name, value]) => `{${label}="${name}"} ${value}`);
}

function family(name: string, samples: string[]): string {
  const type = name.endsWith('_total') ? 'counter' : 'gauge';
  return `# TYPE ${name} ${type}\n${samples.map((sample) => `${name}${sample}\n`).join('')}`;
}
