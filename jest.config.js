export default {
  roots: ['tests'],
  testMatch: ['**/*.test.js'],
  modulePathIgnorePatterns: ['tests/engines/node_modules', 'tests/clients'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: {
    '\\.ts$': [
      '@swc/jest',
      { jsc: { target: 'es2022', parser: { syntax: 'typescript' }, experimental: { keepImportAttributes: true } } },
    ],
  },
  globalSetup: './tests/support/bundle-desk.js',
  testEnvironment: './tests/support/environment.js',
  testTimeout: 300_000,
  // Most tests spend their time waiting for real processes, so four files at once is faster even on two cores.
  maxWorkers: 4,
};
