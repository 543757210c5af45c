import js from '@eslint/js';

const message = "Players' text must stay text: build nodes with dom.js.";
const markupProperties = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'setHTMLUnsafe', 'createContextualFragment', 'parseFromString', 'srcdoc', 'write'];

export default [
  js.configs.recommended,
  {
    rules: {
      'no-undef': 'off', // tsc knows the browser's globals
      eqeqeq: 'error',
      'no-eval': 'error',
      'no-new-func': 'error',
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
      'no-restricted-properties': ['error', ...markupProperties.map((property) => ({ property, message }))],
    },
  },
];
