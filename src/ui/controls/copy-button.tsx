import { Check, Copy } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { showError } from '../state/toast.ts';
import { IconButton } from './icon-button.tsx';

const CONFIRMED_MS = 1500;

export function CopyButton({ label, text }: { label: string; text: () => string }): ReactNode {
  const [copied, setCopied] = useState(false);

  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(text());
    setCopied(true);
    setTimeout(() => setCopied(false), CONFIRMED_MS);
  }

  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={copied ? 'Copied' : label}
      onClick={() => void copy().catch(showError)}
    />
  );
}
