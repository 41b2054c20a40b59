import { readFileSync } from 'node:fs';

import { parse } from 'yaml';

export const readDoc = (name) =>
  readFileSync(new URL(`../../../docs/${name}`, import.meta.url), 'utf8');

export const document = parse(readDoc('openapi.yaml'));

export const resolve = (node) =>
  node?.$ref
    ?.split('/')
    .slice(1)
    .reduce((parent, key) => parent[key], document) ?? node;

export const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({
    ...operation,
    route: `${method.toUpperCase()} ${path}`,
  })),
);
