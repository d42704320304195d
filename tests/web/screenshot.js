// The README's picture of the demo: screenshot.js ADDRESS PNG
import { launch } from './browser.js';

const [address, path] = process.argv.slice(2);
const browser = await launch(1280, 800);
const page = await browser.newPage();
await page.goto(address);
await page.waitForSelector('#timeline[aria-busy="false"]');
for (const part of ['#headline strong', '#details h3', '.tree .current', '#legend i']) await page.waitForSelector(part);
await page.screenshot({ path });
await browser.close();
