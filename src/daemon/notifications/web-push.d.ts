/** The package has no types of its own. */
declare module 'web-push' {
  export function generateRequestDetails(
    subscription: { endpoint: string; keys: { p256dh: string; auth: string } },
    payload: string,
    options: {
      vapidDetails: { subject: string; publicKey: string; privateKey: string };
      TTL: number;
      urgency: 'high';
    },
  ): { headers: Record<string, string>; body: Uint8Array<ArrayBuffer> };
}
