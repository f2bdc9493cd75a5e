"""Answers the page's one question in headless Chromium, by keyboard alone, or undoes the newest run.

Usage: desk.py URL answer FOLDER | desk.py URL undo. Prints what the page then says.
"""

import shutil
import sys

from playwright.sync_api import Page, expect, sync_playwright

MOST_TAB_STOPS = 40


def tab_to(page: Page, selector: str) -> None:
    target = page.locator(selector).first
    for _ in range(MOST_TAB_STOPS):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    sys.exit(f"{selector} cannot be reached by keyboard")


def main(url: str, action: str, folder: str = "") -> None:
    chromium = shutil.which("chromium") or sys.exit("chromium is not on PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(url)
        if action == "answer":
            if not page.locator(".preview img").evaluate(
                "image => image.decode().then(() => image.naturalWidth)"
            ):
                sys.exit("the preview is empty")
            tab_to(page, "input[name=folder]")
            page.keyboard.type(folder)
        else:
            tab_to(page, "button[value=undo]")
        page.keyboard.press("Enter")
        expect(page.locator("#outcome")).to_be_focused(timeout=30_000)
        print(page.locator("#outcome").inner_text())


if __name__ == "__main__":
    main(*sys.argv[1:])
