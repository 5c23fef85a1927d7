import { installHermes } from '@/scripts/install-hermes.js';

export default function setup(project) {
  project.provide('python', installHermes());
}
