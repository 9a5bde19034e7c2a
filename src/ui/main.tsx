import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { listenForKeys } from './keys.ts';
import { computerKeys, LOCAL } from './state/computers.ts';
import { listenForNotifications } from './state/notifications.ts';
import { theme } from './state/preferences.ts';

function applyTheme(): void {
  document.documentElement.dataset.theme = theme.get();
}

/** On iOS the keyboard covers the page instead of resizing it. */
function fitAboveKeyboard(): void {
  if (visualViewport?.scale !== 1) return;
  document.documentElement.style.setProperty('--visible-height', `${visualViewport.height}px`);
  scrollTo(0, 0);
}

applyTheme();
theme.subscribe(applyTheme);
visualViewport?.addEventListener('resize', fitAboveKeyboard);
listenForKeys();
listenForNotifications();
// Without it the app still works while its host can be reached.
if (!computerKeys.includes(LOCAL))
  import('./remote/install.ts').then(({ install }) => install()).catch(console.warn);
createRoot(document.getElementById('app') ?? document.body).render(<App />);
