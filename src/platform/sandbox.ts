/** Whether the engines' sandboxes can deny reading a folder, with no set-up by an administrator. */
export const sandboxCanHideFolders = process.platform !== 'win32';
