/** What is done in a page, in the words of the DevTools protocol. */

export type Devtools = <Result>(
  method: string,
  params?: Record<string, unknown>,
) => Promise<Result>;

interface AxNode {
  nodeId: string;
  ignored: boolean;
  role?: { value: string };
  name?: { value: string };
  value?: { value: unknown };
  properties?: { name: string; value: { value: unknown } }[];
  childIds?: string[];
  backendDOMNodeId?: number;
}

const SILENT_ROLES = ['none', 'generic', 'InlineTextBox', 'LineBreak', 'LabelText', 'paragraph'];
const STATES = ['checked', 'disabled', 'expanded', 'selected', 'required'];

/** The accessibility tree, one node to a line. The number in brackets names it for other tools. */
export async function snapshot(devtools: Devtools): Promise<string> {
  const { nodes } = await devtools<{ nodes: AxNode[] }>('Accessibility.getFullAXTree');
  const byId = new Map(nodes.map((node) => [node.nodeId, node]));
  function lines(node: AxNode | undefined, depth: number, above: string): string[] {
    if (!node) return [];
    const [role, name] = [node.role?.value ?? 'none', node.name?.value.trim() ?? ''];
    const isText = role === 'StaticText';
    const isShown =
      !node.ignored && !SILENT_ROLES.includes(role) && !(isText && above.includes(name));
    const children = (node.childIds ?? []).flatMap((id) =>
      lines(byId.get(id), depth + Number(isShown), isShown ? name : above),
    );
    if (!isShown) return children;
    const states = (node.properties ?? [])
      .filter((one) => STATES.includes(one.name) && String(one.value.value) === 'true')
      .map((one) => one.name);
    const value = node.value?.value ? `= ${JSON.stringify(node.value.value)}` : '';
    const words = [
      !isText && role,
      name && JSON.stringify(name),
      value,
      ...states,
      !isText && `[${node.backendDOMNodeId}]`,
    ];
    return [' '.repeat(depth) + words.filter(Boolean).join(' '), ...children];
  }
  return lines(nodes[0], 0, '').join('\n');
}

export async function click(devtools: Devtools, backendNodeId: number): Promise<void> {
  await devtools('Page.bringToFront');
  await devtools('DOM.scrollIntoViewIfNeeded', { backendNodeId });
  const { quads } = await devtools<{ quads: number[][] }>('DOM.getContentQuads', { backendNodeId });
  if (!quads[0]) throw new Error('That element is not visible.');
  const [left = 0, top = 0, , , right = 0, bottom = 0] = quads[0];
  const at = { x: (left + right) / 2, y: (top + bottom) / 2, button: 'left', clickCount: 1 };
  for (const type of ['mousePressed', 'mouseReleased'])
    await devtools('Input.dispatchMouseEvent', { type, ...at });
}

/** Replaces what the field holds. */
export async function type(
  devtools: Devtools,
  backendNodeId: number,
  text: string,
  submit: boolean,
): Promise<void> {
  await devtools('Page.bringToFront');
  await devtools('DOM.focus', { backendNodeId });
  await devtools('Input.dispatchKeyEvent', {
    type: 'keyDown',
    commands: ['selectAll', 'deleteBackward'],
  });
  await devtools('Input.insertText', { text });
  if (submit)
    await devtools('Input.dispatchKeyEvent', {
      type: 'keyDown',
      key: 'Enter',
      code: 'Enter',
      windowsVirtualKeyCode: 13,
      text: '\r',
    });
}

export async function scroll(devtools: Devtools, deltaY: number): Promise<void> {
  await devtools('Page.bringToFront');
  const { cssLayoutViewport: view } = await devtools<{
    cssLayoutViewport: { clientWidth: number; clientHeight: number };
  }>('Page.getLayoutMetrics');
  await devtools('Input.dispatchMouseEvent', {
    type: 'mouseWheel',
    x: view.clientWidth / 2,
    y: view.clientHeight / 2,
    deltaX: 0,
    deltaY,
  });
}
