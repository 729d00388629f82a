import type { PipelineNode } from 'unbash';

const SEARCH = /^((\S*\/)?([efz]?grep|rg|ag|ack)|git( -[cC] \S+| -\S+)* grep|xargs( \S+)*? ([ef]?grep|rg))( |$)/;
const TEST = /^(\[|test|command -[vV]|which|type|hash)( |$)/;
const JUMP = /^(exit|return|continue|break|false)( |$)/;
const PRINT = /^(echo|printf)( |$)/;
const PARTIAL_READER = /^(head|sed|awk)( |$)/;
const ENDLESS = /^yes\b|\b(tail|logs|journalctl)\b.* (-\w*[fF]|--follow)\b|\/dev\/(u?random|zero)|^while (true|:)/;

/** A simple command's words. Empty for any other node. */
function wordsOf(node: PipelineNode): string {
  if (node.type !== 'Command' || !node.name) return '';
  return [node.name, ...node.args].map((word) => (word.type === 'Word' ? word.value : word.text)).join(' ');
}

export const stagesOf = (node: PipelineNode): readonly PipelineNode[] =>
  node.type === 'Pipeline' ? node.commands : [node];

export const isNegated = (node: PipelineNode): boolean =>
  node.type === 'Pipeline' && node.prefixes.filter(({ type }) => type === 'Negation').length % 2 === 1;

/** Its exit code 1 means "not found", and a higher one that it could not search. */
export const isSearch = (node: PipelineNode): boolean => SEARCH.test(wordsOf(node));

export const endsInSearch = (node: PipelineNode): boolean => stagesOf(node).slice(-1).some(isSearch);

/** It may stop reading before its input ends. */
export const mayStopReading = (node: PipelineNode): boolean => isSearch(node) || PARTIAL_READER.test(wordsOf(node));

/** It writes until its reader leaves. */
export const isEndless = (text: string): boolean => ENDLESS.test(text);

export const isTest = (node: PipelineNode): boolean =>
  stagesOf(node).every(
    (stage) => stage.type === 'TestCommand' || stage.type === 'ArithmeticCommand' || TEST.test(wordsOf(stage)),
  );

const isPrint = (node: PipelineNode): boolean => PRINT.test(wordsOf(node));
const isQuestion = (node: PipelineNode): boolean => isTest(node) || endsInSearch(node) || isNegated(node);

/** It leaves the script or the loop, or notes a finding, as `status=1` does. */
function isConsequence(node: PipelineNode): boolean {
  if (node.type === 'BraceGroup' || node.type === 'Subshell')
    return node.body.commands.slice(-1).some(({ command }) => command.type !== 'AndOr' && isConsequence(command));
  if (node.type !== 'Command') return false;
  if (node.name) return JUMP.test(wordsOf(node));
  return node.prefix.every((part) => part.type === 'Assignment' && !/\$\((?!\()|`/.test(part.text));
}

/** Whether `first && rest` means "if", so that a failure of `first` is an answer and no fault. */
export function isCondition(first: PipelineNode, rest: readonly PipelineNode[]): boolean {
  const next = rest.find((node) => !isPrint(node));
  if (next && isConsequence(next)) return true;
  // A line of nothing but questions can only be there to assert them.
  if (isTest(first)) return !rest.every(isTest);
  return isQuestion(first) && !rest.every((node) => isQuestion(node) || isPrint(node));
}
