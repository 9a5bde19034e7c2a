import { Store } from '../../client/store.ts';
import { limits } from '../../protocol/limits.ts';
import { draftAttachments, type Attachment } from '../state/device-storage.ts';
import { showError } from '../state/toast.ts';
import { local } from '../storage/storage.ts';
import { setUnsaved } from '../storage/unsaved.ts';
import { base64Of, fitImage } from './fit-image.ts';

const drafts = new Map<string, Draft>();

export function draftOf(key: string): Draft {
  const draft = drafts.get(key) ?? new Draft(key);
  drafts.set(key, draft);
  return draft;
}

/** What a person has typed and attached, kept on this device until it is sent. */
export class Draft {
  readonly text: Store<string>;
  readonly attached = new Store<Attachment[]>([]);
  /** How many files are still being read. Sending waits, or it would leave them behind. */
  readonly attaching = new Store(0);

  constructor(key: string) {
    // Text goes to localStorage, which has it at once and loses no last keystroke to a reload.
    const textKey = `reins.draft.${key}`;
    this.text = new Store(local.getItem(textKey) ?? '');
    this.text.subscribe(() => saveText(textKey, this.text.get()));
    this.attaching.subscribe(() => setUnsaved(this, this.attaching.get() > 0));
    draftAttachments.load(key).then((saved) => {
      if (saved) this.attached.set([...saved, ...this.attached.get()]);
      this.attached.subscribe(
        () => void draftAttachments.save(key, this.attached.get()).catch(showError),
      );
    }, showError);
  }

  async attach(files: readonly File[]): Promise<void> {
    this.attaching.set(this.attaching.get() + 1);
    for (const file of files) await this.#add(file).catch(showError);
    this.attaching.set(this.attaching.get() - 1);
  }

  clear(): void {
    this.text.set('');
    if (this.attached.get().length > 0) this.attached.set([]);
  }

  async #add(file: File): Promise<void> {
    const isPhoto =
      (file.type.startsWith('image/') && file.type !== 'image/svg+xml') ||
      /\.(png|jpe?g|gif|webp|hei[cf])$/i.test(file.name);
    const bytes = this.attached
      .get()
      .reduce((sum, one) => sum + ('name' in one ? one.data.length * 0.75 : 0), file.size);
    if (!isPhoto && bytes > limits.attachedBytes)
      throw new Error(
        `A message can hold ${limits.attachedBytes / 1e6} MB of files. Put larger ones in the project.`,
      );
    const attachment = isPhoto
      ? await fitImage(file)
      : { name: file.name, data: await base64Of(file) };
    if (this.attached.get().length >= limits.imagesPerMessage)
      throw new Error(`A message can hold ${limits.imagesPerMessage} attachments at most.`);
    this.attached.set([...this.attached.get(), attachment]);
  }
}

function saveText(key: string, text: string): void {
  try {
    if (text) local.setItem(key, text);
    else local.removeItem(key);
    setUnsaved(key, false);
  } catch {
    setUnsaved(key, true);
    showError('This browser has no room for the draft, so a reload would lose it.');
  }
}
