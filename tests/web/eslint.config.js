// Run from the top of the tree, by `make lint-web`.
import js from '@eslint/js';
import globals from 'globals';

const MARKUP = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'];

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: 'error',
      'max-len': ['error', 130],
      'no-eval': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
      semi: 'error',
    },
  },
  {
    files: ['src/page/*.js'],
    languageOptions: { globals: globals.browser },
    rules: {
      'no-restricted-syntax': ['error',
        ...MARKUP.map((name) => ({ selector: `Identifier[name="${name}"]`, message: 'Names and notes stay text.' }))],
    },
  },
  { files: ['tests/web/*.js'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
