import type { Bus } from './bus.ts';
import { IDS_PER_QUERY, type Registry } from './registry.ts';
import { Room } from './room.ts';

/** The rooms that have anyone on this node. */
export class Rooms {
  readonly #rooms = new Map<string, Room>();
  readonly #bus: Bus | undefined;
  readonly #started = Date.now();

  constructor(bus: Bus | undefined) {
    this.#bus = bus;
    bus?.onGap(() => this.#rooms.forEach((room) => room.resume()));
  }

  of(computer: string): Room {
    const room = this.#rooms.get(computer) ?? new Room(computer, this.#bus, this.#started);
    this.#rooms.set(computer, room);
    return room;
  }

  /** Closes the idle ones, and empties those whose account an operator has removed. */
  async sweep(registry: Registry): Promise<void> {
    for (const [id, room] of this.#rooms) {
      if (room.isIdle && this.#rooms.delete(id)) room.close();
    }
    for (const ids = [...this.#rooms.keys()]; ids.length > 0;) {
      for (const id of await registry.removedAmong(ids.splice(0, IDS_PER_QUERY)))
        this.#rooms.get(id)?.drop([id]);
    }
  }
}
