/** Input past these limits is refused. Clients import them to say so before sending. */
export const limits = {
  /** Codex refuses a little more than this. */
  messageCharacters: 1_000_000,
  imagesPerMessage: 10,
  /** Anthropic's limit is 5 MB of base64, and one oversized image fails every later turn. */
  imageBytes: 3_750_000,
  imagePixelsPerSide: 2000,
  filesPerMessage: 10,
  attachedBytes: 20_000_000,
  outboxEntries: 1000,
  fileBytes: 5_000_000,
  /** How many files' diffs one call of `changes.get` can ask for. */
  diffsAtOnce: 1000,
  frameBytes: 64 * 1024 * 1024,
} as const;

export const imageTypes = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const;

/** A lease that is not renewed for this long ends. */
export const LEASE_MS = 30_000;
