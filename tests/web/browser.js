// Headless Chromium, kept from the network.
import { execFileSync } from 'node:child_process';
import puppeteer from 'puppeteer-core';

export function launch(width, height) {
  return puppeteer.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    // Its sandbox cannot start as root.
    args: ['--disable-gpu', '--disable-quic', '--disable-component-update', ...(process.getuid() === 0 ? ['--no-sandbox'] : [])],
    pipe: true,
    defaultViewport: { width, height },
  });
}
