import { Store } from '../../client/store.ts';
import { limits } from '../../protocol/limits.ts';
import type { Image } from '../../protocol/messages.ts';
import { draftImages } from '../state/device-storage.ts';
import { showError } from '../state/toast.ts';
import { fitImage } from './fit-image.ts';

/** What a person has typed and attached, kept on this device until it is sent. */
export class Draft {
  readonly text: Store<string>;
  readonly images = new Store<Image[]>([]);
  /** How many files are still being read. Sending waits, or it would leave them behind. */
  readonly attaching = new Store(0);

  constructor(key: string) {
    // Text goes to localStorage, which has it at once and loses no last keystroke to a reload.
    const textKey = `reins.draft.${key}`;
    this.text = new Store(localStorage.getItem(textKey) ?? '');
    this.text.subscribe(() => saveText(textKey, this.text.get()));
    draftImages.load(key).then((saved) => {
      if (saved) this.images.set([...saved, ...this.images.get()]);
      this.images.subscribe(() => void draftImages.save(key, this.images.get()).catch(showError));
    }, showError);
  }

  async attach(files: readonly File[]): Promise<void> {
    this.attaching.set(this.attaching.get() + 1);
    for (const file of files) await this.#add(file).catch(showError);
    this.attaching.set(this.attaching.get() - 1);
  }

  clear(): void {
    this.text.set('');
    if (this.images.get().length > 0) this.images.set([]);
  }

  async #add(file: File): Promise<void> {
    const image = await fitImage(file);
    if (this.images.get().length >= limits.imagesPerMessage) {
      throw new Error(`A message can hold ${limits.imagesPerMessage} images at most.`);
    }
    this.images.set([...this.images.get(), image]);
  }
}

function saveText(key: string, text: string): void {
  try {
    if (text) localStorage.setItem(key, text);
    else localStorage.removeItem(key);
  } catch {
    showError('This browser has no room for the draft, so a reload would lose it.');
  }
}
