"""The service's page in Chromium, against a real service."""

import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect

import malmoi
from conftest import COLUMNS, SAMPLE, TOKENISED, serving

MARKUP = "<img src=x onerror=\"document.title='broken'\">"
FULL = "Documents that match every word"
PARTIAL = "Documents that match only some words"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("page")


@pytest.fixture(scope="module")
def build(sample, folder):
    more = pd.DataFrame({"id": ["markup"], "text": [f"오카리나 숙소 {MARKUP}"]})
    out = shutil.copytree(sample.path, folder / "out")
    return malmoi.build(pd.concat([pd.read_csv(SAMPLE), more]), out=out, **COLUMNS)


@pytest.fixture(scope="module")
def url(build, folder):
    with serving(build.path, folder / "log") as client:
        yield str(client.base_url)


@pytest.fixture
def page(phone, url):
    expect.set_options(timeout=30_000)  # a worker's first answer may have to load Kiwi
    phone.goto(url)
    return phone


def box(page):
    return page.get_by_role("combobox")


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title))


def submit(page, query):
    box(page).fill(query)
    box(page).press("Enter")


def search(page, query):
    submit(page, query)
    expect(page).to_have_title(f"{query} – malmoi")


def compose(page, *states):
    """Types as a Korean input method does, and leaves the last syllable open."""
    keyboard = page.context.new_cdp_session(page)
    box(page).focus()
    for text in states:
        keyboard.send(
            "Input.imeSetComposition", {"text": text, "selectionStart": 1, "selectionEnd": 1}
        )
    return keyboard


def completions(page):
    return page.get_by_role("option").locator("span")


def offered(build, text):
    return list(build.complete(text, 8)["query"])


def test_the_changed_words_are_marked(page, build):
    query = "😀 김치찌개 김치찌게 게스트하우수"  # the emoji is two UTF-16 units
    search(page, query)
    rewritten = section(page, "Rewritten")
    expect(rewritten.locator("del")).to_have_text(["김치찌게", "게스트하우수"])
    assert "😀 김치찌개 <mark" in rewritten.inner_html()
    expect(rewritten.locator("mark")).to_have_text(["김치찌개", "게스트하우스"])
    expect(rewritten).to_contain_text(build.rewrite(query)["rewritten"])
    expect(rewritten).to_contain_text(query)


def test_full_and_partial_matches_have_their_own_headings(page, build):
    search(page, "오카리나 숙소")
    found = build.search("오카리나 숙소")
    for title, match in ((FULL, "all"), (PARTIAL, "some")):
        ids = list(found["id"][found["match"] == match])
        assert ids
        expect(section(page, title).locator(".document small")).to_have_text(ids)


def test_text_stays_text_and_nothing_is_loaded_from_elsewhere(page, url):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    search(page, f"오카리나 {MARKUP}")
    page.reload()
    expect(page.locator(".document").first).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0
    assert requests and all(request.startswith(url) for request in requests)
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_it_completes_in_mid_syllable_and_a_tap_chooses(page, build):
    compose(page, "ㄱ", "기")
    expect(completions(page)).to_have_text(offered(build, "기"))
    compose(page, "김")  # gives 기김 if the page has ended the composition
    expect(completions(page)).to_have_text(offered(build, "김"))
    chosen = offered(build, "김")[1]
    page.get_by_role("option").nth(1).tap()
    expect(page).to_have_title(f"{chosen} – malmoi")
    expect(box(page)).to_have_value(chosen)
    expect(page.get_by_role("listbox")).to_be_hidden()


def test_the_keyboard_chooses_a_completion_or_closes_the_list(page, build):
    keyboard = compose(page, "숙")
    expect(completions(page)).to_have_text(offered(build, "숙"))
    # An arrow comes twice: within the composition, and after it.
    page.keyboard.press("ArrowDown")
    keyboard.send("Input.insertText", {"text": "숙"})
    for key in ("ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page).to_have_title(f"{offered(build, '숙')[0]} – malmoi")

    box(page).fill("배")
    expect(page.get_by_role("listbox")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("listbox")).to_be_hidden()
    expect(box(page)).to_have_value("배")


@pytest.mark.parametrize("route", ["complete", "search"])
def test_a_late_reply_does_not_replace_a_newer_one(page, build, route):
    held = []
    page.route(f"**/{route}?q=%EB%B0%B0*", lambda request: held.append(request))  # 배
    submit(page, "배") if route == "search" else box(page).fill("배")
    while not held:
        page.wait_for_timeout(10)
    search(page, "숙소")
    box(page).fill("김")
    expect(completions(page)).to_have_text(offered(build, "김"))
    held[0].fulfill(response=held[0].fetch())
    page.wait_for_timeout(300)  # for a wrong answer to appear
    assert completions(page).all_inner_texts() == offered(build, "김")
    assert page.title() == "숙소 – malmoi" and not page.get_by_role("alert").text_content()


def test_a_candidate_links_to_the_query_with_that_word(page, build):
    search(page, "😀 제주도 게스트하우수 추천")
    confidence = build.rewrite("😀 제주도 게스트하우수 추천")["unknown"][0]["candidates"][0][
        "confidence"
    ]
    words = section(page, "Unknown or doubtful words")
    expect(words).to_contain_text(f"{min(round(100 * confidence), 99)}%")
    expect(page.get_by_text("A percentage is the estimated probability")).to_be_visible()
    words.get_by_role("link", name="게스트하우스", exact=True).click()
    expect(page).to_have_title("😀 제주도 게스트하우스 추천 – malmoi")
    expect(box(page)).to_have_value("😀 제주도 게스트하우스 추천")


def test_another_spelling_links_to_the_query_with_it(page, build):
    query = "나이키 운동화"
    other = build.rewrite(query)["variants"][0]["candidates"][0]["word"]
    search(page, query)
    section(page, "Other spellings").get_by_role("link", name=other).click()
    expect(box(page)).to_have_value(f"{other} 운동화")


def test_a_query_without_hits_shows_each_words_hits_and_what_to_leave_out(page, build):
    search(page, "제주도 뀨뛟쁗 숙소")
    why = section(page, "Why there is no hit")
    for word in ("제주도", "뀨뛟쁗", "숙소"):
        expect(why).to_contain_text(f"{word} {build.hits(word)} hits")
    expect(why).to_contain_text("Leave out 뀨뛟쁗")
    expect(page.get_by_text("No other word can be offered")).to_be_visible()
    why.get_by_role("link").click()
    expect(page).to_have_title("제주도 숙소 – malmoi")
    expect(why).to_have_count(0)


def test_back_and_forward_restore_the_box_the_answer_and_the_title(page):
    for query in ("숙소", "배송", "배송"):  # a repeat adds no entry
        search(page, query)
    for move, query in ((page.go_back, "숙소"), (page.go_forward, "배송"), (page.reload, "배송")):
        move()
        expect(page).to_have_title(f"{query} – malmoi")
        expect(box(page)).to_have_value(query)
        expect(section(page, "Left as typed")).to_contain_text(query)


@pytest.mark.parametrize(
    ("reply", "sentence"),
    [
        ({"status": 503, "json": {"error": "Too busy just now."}}, "Too busy just now."),
        ({"status": 502, "body": "<h1>Bad Gateway</h1>"}, "failed with status 502"),
    ],
)
def test_the_page_stays_while_the_service_fails(page, reply, sentence):
    search(page, "숙소")
    page.route("**/*", lambda request: request.fulfill(**reply))
    submit(page, "배송")
    expect(page.get_by_role("alert")).to_contain_text(sentence)
    expect(section(page, "Left as typed")).to_contain_text("숙소")
    page.unroute("**/*")
    search(page, "배송")
    expect(page.get_by_role("alert", include_hidden=True)).to_be_empty()


def test_a_long_paste_is_cut_with_a_sentence(page):
    box(page).focus()
    page.keyboard.insert_text("😀" * 1001)
    expect(page.get_by_role("status")).to_contain_text("cut to its first 1,000 characters")
    expect(box(page)).to_have_value("😀" * 1000)


def test_an_empty_query_gets_a_sentence(page):
    submit(page, " ")
    expect(page.get_by_role("status")).to_have_text("Type a word to search for.")
    search(page, "!!!")
    expect(page.get_by_text("holds no word to search for")).to_be_visible()


def test_a_masked_number_gets_a_sentence_and_stays_out_of_the_history(page):
    submit(page, "숙소 010-1234-5678")
    expect(page.get_by_text("was taken out of the query")).to_be_visible()
    shown = page.locator("main").inner_text() + page.url + page.title()
    assert "Left as typed" not in shown and "5678" not in shown


def test_a_build_without_rewrite_searches_and_the_page_outlives_its_service(
    phone, build_texts, tmp_path
):
    build = build_texts(["제주도 숙소", "부산 숙소", "빠른 배송"], only="tfidf", settings=TOKENISED)
    with serving(build.path, tmp_path / "log") as client:
        phone.goto(str(client.base_url))
        search(phone, "숙소")
        expect(section(phone, FULL).locator(".document")).to_have_count(2)
        expect(phone.get_by_text("not checked for mistakes")).to_be_visible()
        search(phone, "숙소 뀨뛟쁗")
        expect(phone.get_by_text("Leave out 뀨뛟쁗")).to_be_visible()
    submit(phone, "배송")
    expect(phone.get_by_role("alert")).to_contain_text("The service does not answer")
    expect(section(phone, PARTIAL)).to_contain_text("제주도 숙소")
    phone.go_back()
    expect(section(phone, FULL)).to_contain_text("제주도 숙소")
