import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error', 'no-var': 'error', 'no-shadow': 'error' } },
  {
    files: ['report/page/**/*.js', 'joined.js'],
    languageOptions: { ecmaVersion: 2021, globals: globals.browser },
    rules: {
      // Host names and commands are the user's: they may become text nodes, never markup.
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({ property })),
      ],
    },
  },
  // The page's scripts share one scope, so unknown and unused names show only once they are joined.
  { files: ['report/page/**/*.js'], rules: { 'no-undef': 'off', 'no-unused-vars': 'off' } },
  { files: ['tests/**/*.js'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
