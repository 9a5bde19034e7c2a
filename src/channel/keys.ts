/** Keys are made from bytes, never generated: WebKit can neither store nor reliably generate X25519. */
import { concat, fromBase64, toBase64, utf8, type Bytes } from './bytes.ts';

type Key = Awaited<ReturnType<typeof crypto.subtle.importKey>>;

export interface KeyPair {
  publicKey: Bytes;
  agree(remote: Bytes): Promise<Bytes>;
}

/** All that one secret stands for. Each relay, and each pairing, has a secret of its own. */
export interface Identity {
  /** Its name at the relay, and the public key that proves it there. */
  id: string;
  sign(text: string): Promise<string>;
  noise: KeyPair;
  /** Only a pairing link's is used. */
  sharedKey: Bytes;
}

const CURVE_NUMBERS = { X25519: 110, Ed25519: 112 };
const BASE_POINT = Uint8Array.from({ length: 32 }, (_, index) => (index === 0 ? 9 : 0));

export async function identityOf(secret: string): Promise<Identity> {
  const derive = (purpose: string): Promise<Bytes> => hmac(fromBase64(secret), utf8(purpose));
  const signing = await privateKey('Ed25519', await derive('relay'));
  return {
    id: (await crypto.subtle.exportKey('jwk', signing)).x ?? '',
    sign: async (text) =>
      toBase64(new Uint8Array(await crypto.subtle.sign('Ed25519', signing, utf8(text)))),
    noise: await keyPairOf(await derive('noise')),
    sharedKey: await derive('shared key'),
  };
}

export async function keyPairOf(secret: Bytes): Promise<KeyPair> {
  const own = await privateKey('X25519', secret);
  async function agree(remote: Bytes): Promise<Bytes> {
    const theirs = await crypto.subtle.importKey('raw', remote, 'X25519', true, []);
    return new Uint8Array(
      await crypto.subtle.deriveBits({ name: 'X25519', public: theirs }, own, 256),
    );
  }
  return { publicKey: await agree(BASE_POINT), agree };
}

export async function isSignedBy(id: string, text: string, signature: string): Promise<boolean> {
  try {
    const key = await crypto.subtle.importKey('raw', fromBase64(id), 'Ed25519', false, ['verify']);
    return await crypto.subtle.verify('Ed25519', key, fromBase64(signature), utf8(text));
  } catch {
    return false;
  }
}

export async function hmac(key: Bytes, data: Bytes): Promise<Bytes> {
  const imported = await crypto.subtle.importKey(
    'raw',
    key,
    { name: 'HMAC', hash: 'SHA-256' },
    false,
    ['sign'],
  );
  return new Uint8Array(await crypto.subtle.sign('HMAC', imported, data));
}

/** WebCrypto takes such a key only inside PKCS #8. */
function privateKey(curve: keyof typeof CURVE_NUMBERS, secret: Bytes): Promise<Key> {
  const wrapper = Uint8Array.of(
    48,
    46,
    2,
    1,
    0,
    48,
    5,
    6,
    3,
    43,
    101,
    CURVE_NUMBERS[curve],
    4,
    34,
    4,
    32,
  );
  const signs = curve === 'Ed25519';
  return crypto.subtle.importKey('pkcs8', concat(wrapper, secret), curve, signs, [
    signs ? 'sign' : 'deriveBits',
  ]);
}
