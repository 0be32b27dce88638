import { TestEnvironment } from 'jest-environment-node';

/** Adds to a failure what the test's agents said and logged, since a rare one may not come again. */
export default class extends TestEnvironment {
  handleTestEvent({ name, test }) {
    const lastWords = name === 'test_fn_failure' && this.global.lastWords?.();
    if (lastWords) test.errors.push({ message: lastWords, stack: lastWords });
  }
}
