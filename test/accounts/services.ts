import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { World } from '../bare-world.ts';
import { standIn } from '../stand-in.ts';

const encoded = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url');
const claims = {
  email: 'someone@example.com',
  exp: 4e9,
  'https://api.openai.com/auth': {
    chatgpt_plan_type: 'plus',
    chatgpt_account_id: 'a1',
    chatgpt_user_id: 'u1',
  },
};
export const CHATGPT_TOKEN = `${encoded({ alg: 'none' })}.${encoded(claims)}.signed`;

/** Points OpenAI's own provider at the scripted model, and its sign-in at a stand-in. Call before the daemon starts. */
export async function standInForOpenAi(world: World) {
  const answers = {
    usercode: { device_auth_id: 'd1', user_code: 'ABCD-1234', interval: '1' },
    'deviceauth/token': { authorization_code: 'c', code_challenge: 'c', code_verifier: 'v' },
    'accounts/check': {
      accounts: [
        {
          id: 'a1',
          workspace_backend_origin: world.model.url.replace('http', 'https'),
          account_routing_override: 'NO_CONSTRAINT',
        },
      ],
      account_ordering: ['a1'],
      default_account_id: 'a1',
    },
    'oauth/token': { id_token: CHATGPT_TOKEN, access_token: CHATGPT_TOKEN, refresh_token: 'r' },
  };
  const url = await standIn(
    world,
    ({ url: path }, response) =>
      Object.entries(answers).find(([end]) => path.endsWith(end))?.[1] ??
      void response.writeHead(404).end(),
  );
  Object.assign(world.env, {
    CODEX_APP_SERVER_LOGIN_ISSUER: url,
    CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${url}/oauth/token`,
    CODEX_REVOKE_TOKEN_URL_OVERRIDE: `${url}/revoke`,
  });
  const config = join(world.env.CODEX_HOME, 'config.toml');
  writeFileSync(
    config,
    `openai_base_url = "${world.model.url}/v1"\nchatgpt_base_url = "${url}"\n${readFileSync(config, 'utf8')}`,
  );
}

/** What Claude's own sign-in would leave in a folder. */
export function signInToClaude(world: World, root: string, accessToken: string) {
  const claudeAiOauth = {
    accessToken,
    refreshToken: 'r',
    expiresAt: 4e12,
    scopes: ['user:inference'],
    subscriptionType: 'max',
  };
  world.write('.credentials.json', JSON.stringify({ claudeAiOauth }), { root, mode: 0o600 });
}

/** The credential of the last request that ended in this prompt. */
export function credentialFor({ model }: World, prompt: string) {
  const { headers } = model.requests.findLast(
    ({ prompts, purpose }) => purpose === 'turn' && prompts.at(-1)?.endsWith(prompt),
  );
  return headers['x-api-key'] ?? headers.authorization?.replace('Bearer ', '');
}

export function reportCodexLimit({ model }: World, percent: number, resetsAt: number) {
  Object.assign(model.headers, {
    'x-codex-primary-used-percent': `${percent}`,
    'x-codex-primary-window-minutes': '300',
    'x-codex-primary-reset-at': `${resetsAt / 1000}`,
  });
}
