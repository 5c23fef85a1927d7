// Where npm allows install scripts, the addon is made now, by a user who can write here. Otherwise the first start makes it.
import { installForNode20 } from './install.js';

installForNode20();
