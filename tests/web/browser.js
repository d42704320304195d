// Headless Chromium, or Firefox if NSYSCOPE_BROWSER says so, kept from the network.
import { execFileSync } from 'node:child_process';
import puppeteer from 'puppeteer-core';

export const isFirefox = process.env.NSYSCOPE_BROWSER === 'firefox';

function find(...names) {
  return execFileSync('sh', ['-c', names.map((name) => `command -v ${name}`).join(' || ')], {
    encoding: 'utf8',
  }).trim();
}

export function launch(width, height) {
  const defaultViewport = { width, height };
  if (isFirefox)
    return puppeteer.launch({
      browser: 'firefox',
      executablePath: process.env.FIREFOX ?? find('firefox-esr', 'firefox'),
      extraPrefsFirefox: { 'network.dns.disabled': true },
      defaultViewport,
    });
  return puppeteer.launch({
    executablePath: process.env.CHROMIUM ?? find('chromium'),
    // Its sandbox cannot start as root.
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--disable-component-update',
      ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
    ],
    pipe: true,
    defaultViewport,
  });
}
