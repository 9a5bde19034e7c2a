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
  value?: { value: string | number };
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
    // Text is left out where its parent's name or value repeats it. A page's title is not made of its text.
    const said = role === 'RootWebArea' ? '' : `${name} ${node.value?.value ?? ''}`;
    const children = (node.childIds ?? []).flatMap((id) =>
      lines(byId.get(id), depth + Number(isShown), isShown ? said : above),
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

/**
 * Runs in the page. Lists and pickers are the browser's own windows, which DevTools input does not
 * reach.
 */
const PICK = `function (text) {
  const isList = this.matches('select');
  if (!isList && !/^(date|datetime-local|month|week|time|color|range)$/.test(this.type))
    return this.matches(':read-write') ? 'typable' : 'That element takes no text.';
  const value = isList ? [...this.options].find(({ label }) => label === text)?.value : text;
  if (value === undefined || this.disabled) return 'That cannot be chosen there.';
  // Past any setter of the page's own, which would hide the change from its framework.
  Reflect.set(Object.getPrototypeOf(this), 'value', value, this);
  for (const type of ['input', 'change']) this.dispatchEvent(new Event(type, { bubbles: true }));
  return this.value === value ? 'picked' : 'The field did not take that value.';
}`;

const ENTER = { key: 'Enter', code: 'Enter', windowsVirtualKeyCode: 13, text: '\r' };

/** Replaces what the field holds. */
export async function type(
  devtools: Devtools,
  backendNodeId: number,
  text: string,
  submit: boolean,
): Promise<void> {
  await devtools('Page.bringToFront');
  await devtools('DOM.focus', { backendNodeId });
  const { object } = await devtools<{ object: { objectId: string } }>('DOM.resolveNode', {
    backendNodeId,
  });
  const { result } = await devtools<{ result: { value?: string } }>('Runtime.callFunctionOn', {
    objectId: object.objectId,
    functionDeclaration: PICK,
    arguments: [{ value: text }],
  });
  if (result.value === 'typable') {
    const commands = ['selectAll', 'deleteBackward'];
    await devtools('Input.dispatchKeyEvent', { type: 'keyDown', commands });
    await devtools('Input.insertText', { text });
  } else if (result.value !== 'picked') throw new Error(result.value ?? 'That is not a field.');
  if (submit) await devtools('Input.dispatchKeyEvent', { type: 'keyDown', ...ENTER });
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
