/** What Codex builds its sandbox from on this system. */
export const sandboxKind: 'bubblewrap' | 'seatbelt' | 'other' =
  process.platform === 'linux'
    ? 'bubblewrap'
    : process.platform === 'darwin'
      ? 'seatbelt'
      : 'other';
