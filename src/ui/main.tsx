import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { listenForKeys } from './keys.ts';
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
createRoot(document.getElementById('app') ?? document.body).render(<App />);
