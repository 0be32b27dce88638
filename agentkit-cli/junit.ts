import junit, { type Builder } from 'junit-report-builder';
import type { SuiteResults } from '../domain/suite/results.ts';
import { printable } from './output.ts';

export function junitReport(agent: string, { at, list, error }: SuiteResults): string {
  // XML has no way to hold most control characters.
  const text = (written: string): string => printable(written).replace(/[\p{Cs}\uFFFE\uFFFF]/gu, '');
  // Its types describe an ES module, and Node loads CommonJS.
  const report = (junit as unknown as Builder).newBuilder();
  const suite = report.testSuite().name(agent).timestamp(at);
  for (const [index, { name, ms, pass, why, result }] of list.entries()) {
    const testCase = suite
      .testCase()
      .className(agent)
      .name(text(`${index + 1}. ${name}`))
      .time(ms / 1000);
    testCase.standardOutput(text(result));
    if (!pass) testCase.failure(text(why));
  }
  if (error) suite.testCase().className(agent).name('The suite').error(text(error));
  return report.build();
}
