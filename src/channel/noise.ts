/** `Noise_IK_25519_AESGCM_SHA256` and its `psk2` form, with the names of the specification. */
import { concat, NO_BYTES, randomBytes, utf8, type Bytes } from './bytes.ts';
import { hmac, keyPairOf, type KeyPair } from './keys.ts';

const KEY_BYTES = 32;
const TAG_BYTES = 16;

export type Pattern = 'IK' | 'IKpsk2';

/** One direction's key. A call takes its nonce at once, so calls count in the order made. */
export class Cipher {
  readonly #key: ReturnType<typeof crypto.subtle.importKey>;
  #nonce = 0n;

  constructor(key: Bytes) {
    this.#key = crypto.subtle.importKey('raw', key, 'AES-GCM', false, ['encrypt', 'decrypt']);
  }

  async apply(way: 'encrypt' | 'decrypt', additionalData: Bytes, data: Bytes): Promise<Bytes> {
    const iv = new Uint8Array(12);
    new DataView(iv.buffer).setBigUint64(4, this.#nonce++);
    return new Uint8Array(
      await crypto.subtle[way]({ name: 'AES-GCM', iv, additionalData }, await this.#key, data),
    );
  }
}

export interface Ciphers {
  sending: Cipher;
  receiving: Cipher;
}

export interface Party {
  pattern: Pattern;
  prologue: Bytes;
  own: KeyPair;
  /** Only test vectors fix it. */
  ephemeral?: Bytes;
}

interface Initiation {
  message: Bytes;
  finish(reply: Bytes, sharedKey?: Bytes): Promise<Ciphers & { payload: Bytes }>;
}

interface Response {
  remote: Bytes;
  payload: Bytes;
  finish(payload: Bytes, sharedKey?: Bytes): Promise<Ciphers & { message: Bytes }>;
}

export async function initiate(party: Party, remote: Bytes, payload: Bytes): Promise<Initiation> {
  const state = await SymmetricState.start(party, remote);
  const ephemeral = await keyPairOf(party.ephemeral ?? randomBytes());
  // -> e, es, s, ss
  await state.mixEphemeral(ephemeral.publicKey);
  await state.mixKey(await ephemeral.agree(remote));
  const sealedKey = await state.encryptAndHash(party.own.publicKey);
  await state.mixKey(await party.own.agree(remote));
  return {
    message: concat(ephemeral.publicKey, sealedKey, await state.encryptAndHash(payload)),
    async finish(reply, sharedKey) {
      // <- e, ee, se, psk
      const theirs = reply.subarray(0, KEY_BYTES);
      await state.mixEphemeral(theirs);
      await state.mixKey(await ephemeral.agree(theirs));
      await state.mixKey(await party.own.agree(theirs));
      if (sharedKey) await state.mixKeyAndHash(sharedKey);
      const answer = await state.decryptAndHash(reply.subarray(KEY_BYTES));
      const [sending, receiving] = await state.split();
      return { sending, receiving, payload: answer };
    },
  };
}

export async function respond(party: Party, message: Bytes): Promise<Response> {
  const state = await SymmetricState.start(party, party.own.publicKey);
  const [theirs, payloadAt] = [message.subarray(0, KEY_BYTES), 2 * KEY_BYTES + TAG_BYTES];
  // -> e, es, s, ss
  await state.mixEphemeral(theirs);
  await state.mixKey(await party.own.agree(theirs));
  const remote = await state.decryptAndHash(message.subarray(KEY_BYTES, payloadAt));
  await state.mixKey(await party.own.agree(remote));
  return {
    remote,
    payload: await state.decryptAndHash(message.subarray(payloadAt)),
    async finish(payload, sharedKey) {
      // <- e, ee, se, psk
      const ephemeral = await keyPairOf(party.ephemeral ?? randomBytes());
      await state.mixEphemeral(ephemeral.publicKey);
      await state.mixKey(await ephemeral.agree(theirs));
      await state.mixKey(await ephemeral.agree(remote));
      if (sharedKey) await state.mixKeyAndHash(sharedKey);
      const reply = concat(ephemeral.publicKey, await state.encryptAndHash(payload));
      const [receiving, sending] = await state.split();
      return { sending, receiving, message: reply };
    },
  };
}

class SymmetricState {
  readonly #pattern: Pattern;
  #hash: Bytes = new Uint8Array(KEY_BYTES);
  #chainingKey: Bytes;
  /** Both patterns mix a key in before they encrypt anything. */
  #cipher!: Cipher;

  private constructor(pattern: Pattern) {
    this.#pattern = pattern;
    // Both names fit, so neither is hashed.
    this.#hash.set(utf8(`Noise_${pattern}_25519_AESGCM_SHA256`));
    this.#chainingKey = this.#hash;
  }

  static async start({ pattern, prologue }: Party, responder: Bytes): Promise<SymmetricState> {
    const state = new SymmetricState(pattern);
    await state.#mixHash(prologue);
    await state.#mixHash(responder);
    return state;
  }

  async mixEphemeral(publicKey: Bytes): Promise<void> {
    await this.#mixHash(publicKey);
    if (this.#pattern === 'IKpsk2') await this.mixKey(publicKey);
  }

  async mixKey(material: Bytes): Promise<void> {
    const [chainingKey, key] = await this.#hkdf(material);
    [this.#chainingKey, this.#cipher] = [chainingKey, new Cipher(key)];
  }

  async mixKeyAndHash(material: Bytes): Promise<void> {
    const [chainingKey, hashed, key] = await this.#hkdf(material);
    [this.#chainingKey, this.#cipher] = [chainingKey, new Cipher(key)];
    await this.#mixHash(hashed);
  }

  async encryptAndHash(plain: Bytes): Promise<Bytes> {
    const sealed = await this.#cipher.apply('encrypt', this.#hash, plain);
    await this.#mixHash(sealed);
    return sealed;
  }

  async decryptAndHash(sealed: Bytes): Promise<Bytes> {
    const plain = await this.#cipher.apply('decrypt', this.#hash, sealed);
    await this.#mixHash(sealed);
    return plain;
  }

  async split(): Promise<[Cipher, Cipher]> {
    const [first, second] = await this.#hkdf(NO_BYTES);
    return [new Cipher(first), new Cipher(second)];
  }

  async #mixHash(data: Bytes): Promise<void> {
    this.#hash = new Uint8Array(await crypto.subtle.digest('SHA-256', concat(this.#hash, data)));
  }

  async #hkdf(material: Bytes): Promise<[Bytes, Bytes, Bytes]> {
    const key = await hmac(this.#chainingKey, material);
    const first = await hmac(key, Uint8Array.of(1));
    const second = await hmac(key, Uint8Array.of(...first, 2));
    return [first, second, await hmac(key, Uint8Array.of(...second, 3))];
  }
}
