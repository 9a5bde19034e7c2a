/** `npm run mobile -- [FOLDER]`: generates iOS and Android projects that carry the app inside. */
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';

const root = join(import.meta.dirname, '..');
const folder = resolve(process.argv[2] ?? join(root, 'mobile'));
const inFolder = (path: string): string => join(folder, path);

function capacitor(...args: string[]): void {
  // With CI set, it neither asks nor reports anything.
  const options = { cwd: folder, env: { ...process.env, CI: 'true' }, stdio: 'inherit' } as const;
  execFileSync(
    process.execPath,
    [join(root, 'node_modules/@capacitor/cli/bin/capacitor'), ...args],
    options,
  );
}

function insertBefore(path: string, mark: string, text: string): void {
  const before = readFileSync(inFolder(path), 'utf8');
  const at = before.lastIndexOf(mark);
  writeFileSync(inFolder(path), before.slice(0, at) + text + before.slice(at));
}

/** Scanning a pairing code needs the camera. */
const allowCamera = {
  ios: () =>
    insertBefore(
      'ios/App/App/Info.plist',
      '</dict>',
      '\t<key>NSCameraUsageDescription</key>\n\t<string>To scan a pairing code.</string>\n',
    ),
  android: () =>
    insertBefore(
      'android/app/src/main/AndroidManifest.xml',
      '</manifest>',
      '    <uses-permission android:name="android.permission.CAMERA" />\n',
    ),
};

mkdirSync(folder, { recursive: true });
rmSync(inFolder('www'), { recursive: true, force: true });
// Android takes a file and its .gz for duplicates.
cpSync(join(root, 'dist/ui'), inFolder('www'), {
  recursive: true,
  filter: (path) => !/\.(br|gz)$/.test(path),
});
if (!existsSync(inFolder('package.json'))) {
  writeFileSync(inFolder('package.json'), JSON.stringify({ name: 'reins-mobile', private: true }));
  writeFileSync(
    inFolder('capacitor.config.json'),
    JSON.stringify({ appId: 'app.reins.mobile', appName: 'Reins', webDir: 'www' }),
  );
  symlinkSync(join(root, 'node_modules'), inFolder('node_modules'), 'junction');
}
for (const [platform, amend] of Object.entries(allowCamera)) {
  if (existsSync(inFolder(platform))) continue;
  capacitor('add', platform);
  amend();
}
capacitor('copy');
console.log(`Open ${inFolder('ios/App')} in Xcode, or ${inFolder('android')} in Android Studio.`);
