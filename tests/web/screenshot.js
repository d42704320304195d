// The README's picture of the demo: screenshot.js ADDRESS PNG
import { launch } from './browser.js';

const [address, path] = process.argv.slice(2);
const browser = await launch(1200, 860);
const page = await browser.newPage();
await page.goto(`${address}&start=1370000000&end=1670000000&panel=findings`);
await page.waitForSelector('#timeline[aria-busy="false"]');
await page.waitForSelector('.finding');
await page.screenshot({ path });
await browser.close();
