/** Shows a message in place of the app, which may not have started. The result takes it away. */
export function coverPage(title: string, text: string): () => void {
  const element = (tag: string, className: string, textContent = ''): HTMLElement =>
    Object.assign(document.createElement(tag), { className, textContent });

  const reload = element('button', 'button', 'Reload');
  reload.onclick = () => location.reload();
  const message = element('div', 'm-auto max-w-sm p-6 text-center wrap-anywhere');
  message.role = 'alert';
  message.append(
    element('h1', 'mb-1 font-semibold', title),
    element('p', 'mb-3 text-sm text-muted', text),
    reload,
  );
  const cover = element('main', 'flex screen');
  cover.append(message);

  const app = document.getElementById('app');
  app?.toggleAttribute('hidden', true);
  document.body.append(cover);
  return () => {
    cover.remove();
    app?.toggleAttribute('hidden', false);
  };
}
