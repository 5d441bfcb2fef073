package project

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	codegenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/codegen/v1"
	"github.com/qamesh/qamesh/services/codegen/internal/program"
)

// A target is a framework in a language.
type target struct {
	language
	title string
	// runtime names the folders that are copied into the project, and script and settings say where those two go.
	runtime          []string
	script, settings string
	commands         []string
	// file returns the path of a file of tests, what comes before them, and what after. name is in snake case.
	file func(name string, imports []string) (path, head, tail string)
	// depth is that of the functions, and gap stands before each.
	depth  int
	gap    string
	shapes map[program.Role]shape
	step   shape
	// fixtures is what FIXTURES stands for, by whether the function needs the page.
	fixtures   map[bool]string
	helperArgs string
	// calls has a format for each call that is not just a method of App. An empty one writes nothing.
	calls     map[string]string
	locator   func(*printer, program.Locator) string
	hasByRole bool
}

// A shape is what stands around a body, which is depth levels further in. NAME is an identifier that starts with prefix, and TITLE a string.
type shape struct {
	open, close string
	depth       int
	prefix      []string
	// needs holds what it has the file import.
	needs []string
}

var playwrightCalls = map[string][2]string{
	"click":            inBoth("%s.click()"),
	"doubleClick":      inBoth("%s.dblclick()"),
	"rightClick":       {"%s.click({ button: 'right' })", `%s.click(button="right")`},
	"hover":            inBoth("%s.hover()"),
	"focus":            inBoth("%s.focus()"),
	"fill":             inBoth("%s.fill(%s)"),
	"check":            inBoth("%s.check()"),
	"uncheck":          inBoth("%s.uncheck()"),
	"drag":             {"%s.dragTo(%s)", "%s.drag_to(%s)"},
	"scrollTo":         {"%s.scrollIntoViewIfNeeded()", "%s.scroll_into_view_if_needed()"},
	"press":            inBoth("page.keyboard.press(%s)"),
	"reload":           inBoth("page.reload()"),
	"back":             {"page.goBack()", "page.go_back()"},
	"forward":          {"page.goForward()", "page.go_forward()"},
	"pause":            {"page.waitForTimeout(%s)", "page.wait_for_timeout(%s)"},
	"resize":           {"page.setViewportSize({ width: %s, height: %s })", `page.set_viewport_size({"width": %s, "height": %s})`},
	"expectVisible":    {"expect(%s.first()).toBeVisible()", "expect(%s.first).to_be_visible()"},
	"expectChecked":    {"expect(%s).toBeChecked()", "expect(%s).to_be_checked()"},
	"expectUnchecked":  {"expect(%s).not.toBeChecked()", "expect(%s).not_to_be_checked()"},
	"expectValue":      {"expect(%s).toHaveValue(%s)", "expect(%s).to_have_value(%s)"},
	"expectDisabled":   {"expect(%s).toBeDisabled()", "expect(%s).to_be_disabled()"},
	"expectFocused":    {"expect(%s).toBeFocused()", "expect(%s).to_be_focused()"},
	"settleBetween":    inBoth("app.settle()"),
	"assertSoftChecks": {"", "app.assert_soft_checks()"},
}

// Selenium's gestures settle by themselves.
var seleniumCalls = map[string][2]string{
	"reload":          {"app.driver.navigate().refresh()", "app.driver.refresh()"},
	"back":            {"app.driver.navigate().back()", "app.driver.back()"},
	"forward":         {"app.driver.navigate().forward()", "app.driver.forward()"},
	"expectVisible":   inBoth(`app.verify(%s, "is visible")`),
	"expectChecked":   inBoth(`app.verify(%s, "is checked")`),
	"expectUnchecked": inBoth(`app.verify(%s, "is not checked")`),
	"expectValue":     inBoth(`app.verify(%s, "is", %s)`),
	"expectDisabled":  inBoth(`app.verify(%s, "is disabled")`),
	"expectFocused":   inBoth(`app.verify(%s, "is focused")`),
	"settleBetween":   {},
}

// playwrightParts has Playwright's own locator for some kinds, given the name and the role.
var playwrightParts = map[string][2]string{
	"role":        {".getByRole(%[2]s, { name: %[1]s, exact: true })", ".get_by_role(%[2]s, name=%[1]s, exact=True)"},
	"label":       {".getByLabel(%[1]s, { exact: true }).filter({ visible: true })", ".get_by_label(%[1]s, exact=True).filter(visible=True)"},
	"placeholder": {".getByPlaceholder(%[1]s, { exact: true })", ".get_by_placeholder(%[1]s, exact=True)"},
	"nth":         inBoth(".nth(%[3]d)"),
	"first":       {".first()", ".first"},
	"last":        {".last()", ".last"},
	"frame":       {".frameLocator()", ".frame_locator()"},
}

// The columns of those tables.
const inBraces, inPython = 0, 1

func inBoth(format string) [2]string { return [2]string{format, format} }

func column(table map[string][2]string, at int) map[string]string {
	formats := map[string]string{}
	for op, row := range table {
		formats[op] = row[at]
	}
	return formats
}

// playwrightLocator writes the parts that Playwright has a locator for as that, and each run of others as one selector.
func playwrightLocator(at int) func(*printer, program.Locator) string {
	formats := column(playwrightParts, at)
	return func(p *printer, locator program.Locator) string {
		code, pending := "page", program.Selector(nil)
		flush := func() {
			if pending != nil {
				code, pending = code+".locator("+p.selector(pending)+")", nil
			}
		}
		if p.usesPage = true; locator.AnyFrame {
			code += formats["frame"]
		}
		for _, part := range locator.Selector {
			kind, role, _ := strings.Cut(part.Kind, " ")
			name, _ := part.Name.Constant()
			n, _ := strconv.Atoi(name)
			switch {
			case formats[kind] == "":
				pending = append(pending, part)
			case kind == "nth" && (n == 1 || n == -1):
				flush()
				code += formats[map[int]string{1: "first", -1: "last"}[n]]
			default:
				flush()
				code += fmt.Sprintf(formats[kind], p.text(part.Name), p.quote(role), min(n, max(n-1, 0)))
			}
		}
		flush()
		return code
	}
}

func seleniumLocator(p *printer, locator program.Locator) string { return p.selector(locator.Selector) }

func typeScriptFile(name string, imports []string) (path, head, tail string) {
	return "tests/" + strings.ReplaceAll(name, "_", "-") + ".spec.ts", "import { " + strings.Join(imports, ", ") + " } from '../support';\n", ""
}

func pythonFile(name string, imports []string) (path, head, tail string) {
	from := map[string]string{"fixture": "pytest", "Page": "playwright.sync_api", "expect": "playwright.sync_api", "by_role": "driver"}
	modules := map[string][]string{"driver": {"App"}}
	for _, each := range imports {
		module := cmp.Or(from[each], "support")
		modules[module] = append(modules[module], each)
	}
	for _, module := range []string{"playwright.sync_api", "pytest", "driver", "support"} {
		if modules[module] != nil {
			head += "from " + module + " import " + strings.Join(modules[module], ", ") + "\n"
		}
	}
	return "test_" + name + ".py", head, ""
}

func javaFile(name string, imports []string) (path, head, tail string) {
	var own, junit string
	for _, each := range imports {
		if unicode.IsUpper(rune(each[0])) {
			junit += "import org.junit.jupiter.api." + each + ";\n"
		} else {
			own += "import static flows.Values." + each + ";\n"
		}
	}
	class := strings.ToUpper(name[:1]) + camel(strings.Split(name, "_"))[1:] + "Test"
	return "src/test/java/flows/" + class + ".java", "package flows;\n\n" + own + "\n" + junit + "\nclass " + class + " {", "}\n"
}

const moduleFixture = "@fixture(scope=\"module\", autouse=True)\n"

var pythonStep = shape{open: "with app.step(%s):", depth: 1}

func javaMethod(head string, needs ...string) shape {
	return shape{open: head + " throws Exception {\n    try (App app = new App()) {", close: "    }\n}", depth: 2, needs: needs}
}

var targets = map[codegenv1.Framework]*target{
	codegenv1.Framework_FRAMEWORK_PLAYWRIGHT_TS: {
		language: typeScript, title: "Playwright", runtime: []string{"playwright-ts"}, script: "support/page.js", settings: "settings.json",
		commands: []string{"npm install", "npx playwright install chromium", "npx playwright test"},
		file:     typeScriptFile,
		gap:      "\n", shapes: map[program.Role]shape{
			program.Test:      {open: "test(TITLE, async ({ FIXTURES }) => {", close: "});", depth: 1, needs: []string{"test"}},
			program.Helper:    {open: "async function NAME(page: Page, app: App) {", close: "}", depth: 1, needs: []string{"type App", "type Page"}},
			program.BeforeAll: {open: "test.beforeAll(({ browser }) => alone(browser, async (page, app) => {", close: "}));", depth: 1, needs: []string{"alone", "test"}},
			program.AfterAll:  {open: "test.afterAll(({ browser }) => alone(browser, async (page, app) => {", close: "}));", depth: 1, needs: []string{"alone", "test"}},
		},
		step:     shape{open: "await app.step(%s, async () => {", close: "});", depth: 1},
		fixtures: map[bool]string{true: "page, app", false: "app"}, helperArgs: "page, app",
		calls: column(playwrightCalls, inBraces), locator: playwrightLocator(inBraces),
	},
	codegenv1.Framework_FRAMEWORK_PLAYWRIGHT_PYTHON: {
		language: python, title: "Playwright", runtime: []string{"python", "playwright-python"}, script: "page.js", settings: "settings.json",
		commands: []string{"pip install -r requirements.txt", "playwright install chromium", "pytest"}, file: pythonFile,
		gap: "\n\n", shapes: map[program.Role]shape{
			program.Test:      {open: "def NAME(FIXTURES) -> None:\n    TITLE", depth: 1, prefix: []string{"test"}, needs: []string{"Page"}},
			program.Helper:    {open: "def NAME(FIXTURES) -> None:", depth: 1, prefix: []string{"run"}, needs: []string{"Page"}},
			program.BeforeAll: {open: moduleFixture + "def before_all(alone):\n    with alone() as (page, app):", depth: 2, needs: []string{"fixture"}},
			program.AfterAll:  {open: moduleFixture + "def after_all(alone):\n    yield\n    with alone() as (page, app):", depth: 2, needs: []string{"fixture"}},
		},
		step: pythonStep, fixtures: map[bool]string{true: "page: Page, app: App", false: "app: App"}, helperArgs: "page, app",
		calls: column(playwrightCalls, inPython), locator: playwrightLocator(inPython),
	},
	codegenv1.Framework_FRAMEWORK_SELENIUM_PYTHON: {
		language: python, title: "Selenium", runtime: []string{"python", "selenium-python"}, script: "page.js", settings: "settings.json",
		commands: []string{"pip install -r requirements.txt", "pytest"}, file: pythonFile,
		gap: "\n\n", shapes: map[program.Role]shape{
			program.Test:      {open: "def NAME(app: App) -> None:\n    TITLE", depth: 1, prefix: []string{"test"}},
			program.Helper:    {open: "def NAME(app: App) -> None:", depth: 1, prefix: []string{"run"}},
			program.BeforeAll: {open: moduleFixture + "def before_all():\n    with App() as app:", depth: 2, needs: []string{"fixture"}},
			program.AfterAll:  {open: moduleFixture + "def after_all():\n    yield\n    with App() as app:", depth: 2, needs: []string{"fixture"}},
		},
		step: pythonStep, helperArgs: "app", calls: column(seleniumCalls, inPython), locator: seleniumLocator, hasByRole: true,
	},
	codegenv1.Framework_FRAMEWORK_SELENIUM_JAVA: {
		language: java, title: "Selenium", runtime: []string{"selenium-java"}, script: "src/test/resources/page.js", settings: "src/test/resources/settings.json",
		commands: []string{"mvn test"}, file: javaFile,
		depth: 1, gap: "\n", shapes: map[program.Role]shape{
			program.Test:      javaMethod("@Test\n@DisplayName(TITLE)\nvoid NAME()", "DisplayName", "Test"),
			program.Helper:    {open: "private static void NAME(App app) throws Exception {", close: "}", depth: 1},
			program.BeforeAll: javaMethod("@BeforeAll\nstatic void beforeAll()", "BeforeAll"),
			program.AfterAll:  javaMethod("@AfterAll\nstatic void afterAll()", "AfterAll"),
		},
		step: shape{open: "app.step(%s);"}, helperArgs: "app", calls: column(seleniumCalls, inBraces), locator: seleniumLocator, hasByRole: true,
	},
}
