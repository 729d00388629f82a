// The entry of the commands that only read files, built apart. See scripts/build-cli.mjs.
import './without-jit';
import './main';
