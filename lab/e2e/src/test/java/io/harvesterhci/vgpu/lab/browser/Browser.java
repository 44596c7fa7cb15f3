package io.harvesterhci.vgpu.lab.browser;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.Rectangle;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium on the console. Controls are found by the names that a screen reader would say. */
public final class Browser implements AutoCloseable {
    private static final int DESKTOP_WIDTH = 1360;

    /** Asking the browser for each control's name takes a round trip, so this narrows them down first. */
    private static final String CANDIDATES = """
            const scope = document.querySelector("dialog[open]") ?? document.getElementById("page");
            const nameOf = (control) => control.ariaLabel ?? (control.labels?.[0] ?? control).textContent;
            return [...scope.querySelectorAll("a, button, input, select, summary")]
              .filter((control) => control.checkVisibility() && nameOf(control).includes(arguments[0]));""";

    /** How often Tab has to be pressed to reach a control; negative for Shift and Tab. */
    private static final String TAB_DISTANCE = """
            const scope = document.querySelector("dialog[open]") ?? document.getElementById("page");
            const stops = [...scope.querySelectorAll("a, :is(button, input, select):enabled, summary, :focus")]
              .filter((control) => control.checkVisibility());
            return stops.indexOf(arguments[0]) - stops.indexOf(document.activeElement);""";

    /** What works the controls. Text is typed either way. */
    public enum Device {
        MOUSE,
        KEYBOARD
    }

    private final ChromeDriver driver;
    private Device device = Device.MOUSE;

    public Browser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(program("CHROMIUM", "chromium", "chromium-browser", "google-chrome"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--disable-dev-shm-usage",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
                        "--window-size=1360,1000");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(program("CHROMEDRIVER", "chromedriver"))
                        .build(),
                options);
    }

    /** At desktop width. */
    public void open(String address, Device worked) {
        device = worked;
        driver.get("about:blank");
        setWidth(DESKTOP_WIDTH);
        driver.get(address);
    }

    public void open(String address) {
        open(address, Device.MOUSE);
    }

    /** A window cannot be as narrow as a phone. */
    public void setWidth(int pixels) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", pixels, "height", 900, "deviceScaleFactor", 1, "mobile", false));
    }

    public void goBack() {
        driver.navigate().back();
    }

    public void press(String name) {
        retry(() -> {
            WebElement control = control(name);
            if (device == Device.MOUSE) {
                control.click();
            } else {
                tabTo(control);
                type(control.getTagName().equals("input") ? Keys.SPACE : Keys.ENTER);
            }
        });
    }

    /**
     * A double-click, or Enter held down, whose second half comes only once the page has answered the first. The
     * pointer follows a button that has moved, which is the worst case.
     */
    public void pressTwice(String name, String nameByThen) {
        press(name);
        retry(() -> control(nameByThen));
        if (device == Device.KEYBOARD) {
            driver.executeCdpCommand(
                    "Input.dispatchKeyEvent",
                    Map.of("type", "keyDown", "key", "Enter", "text", "\r", "autoRepeat", true));
            driver.executeCdpCommand("Input.dispatchKeyEvent", Map.of("type", "keyUp", "key", "Enter"));
            return;
        }
        Rectangle box = control(nameByThen).getRect();
        for (String half : List.of("mousePressed", "mouseReleased")) {
            driver.executeCdpCommand(
                    "Input.dispatchMouseEvent",
                    Map.of("type", half, "x", box.x + 9, "y", box.y + 9, "button", "left", "clickCount", 2));
        }
    }

    /** As a hand does it: the page is drawn several times while the button is down. */
    public void pressSlowly(String name) {
        new Actions(driver).clickAndHold(control(name)).perform();
        for (int frame = 0; frame < 3; frame++) {
            driver.executeAsyncScript("requestAnimationFrame(arguments[0])");
        }
        new Actions(driver).release().perform();
    }

    /** By the start of an option's text. */
    public void choose(String name, String option) {
        retry(() -> {
            WebElement list = control(name);
            WebElement wanted = list.findElement(By.xpath("option[starts-with(., '" + option + "')]"));
            if (device == Device.MOUSE) {
                wanted.click();
            } else {
                tabTo(list);
                type(Keys.HOME + Keys.DOWN.toString().repeat(Integer.parseInt(wanted.getDomProperty("index"))));
            }
        });
    }

    public void fill(String name, String text) {
        retry(() -> {
            if (device == Device.MOUSE) {
                control(name).click();
            } else {
                tabTo(control(name));
            }
            driver.switchTo().activeElement().sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE, text);
        });
    }

    public void type(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    public List<String> optionsOf(String name) {
        retry(() -> control(name));
        return control(name).findElements(By.tagName("option")).stream()
                .map(WebElement::getText)
                .toList();
    }

    /** A property of a control, such as its value, or whether it is checked. */
    public String propertyOf(String name, String property) {
        retry(() -> control(name));
        return control(name).getDomProperty(property);
    }

    public void awaitFocusOn(String name) {
        retry(() -> assertThat(
                        driver.switchTo().activeElement().getAccessibleName().strip())
                .contains(name));
    }

    /** Presses Apply, and waits for the form to go. */
    public void apply() {
        press("Apply");
        awaitNoForm();
    }

    public void awaitNoForm() {
        retry(() -> assertThat(textOf("dialog")).isEmpty());
    }

    public void awaitText(String selector, String... parts) {
        retry(() -> assertThat(textOf(selector)).contains(parts));
    }

    public void awaitCount(String selector, int count) {
        retry(() -> assertThat(all(selector)).hasSize(count));
    }

    public List<WebElement> all(String selector) {
        return driver.findElements(By.cssSelector(selector));
    }

    /** What is to be seen of these elements. */
    public String textOf(String selector) {
        return all(selector).stream()
                .map(WebElement::getText)
                .collect(joining("\n"))
                .strip();
    }

    /** The names of the open form's fields and buttons. */
    public List<String> controls() {
        return all("dialog :is(input, select, button)").stream()
                .filter(WebElement::isDisplayed)
                .map(control -> control.getAccessibleName().strip())
                .toList();
    }

    /** Those of these elements whose content is wider than they are. */
    public List<WebElement> overflowing(String selector) {
        return all(selector).stream()
                .filter(each -> Integer.parseInt(each.getDomProperty("scrollWidth"))
                        > Integer.parseInt(each.getDomProperty("clientWidth")))
                .toList();
    }

    /** Since the last call: uncaught errors, and whatever the content security policy has blocked. */
    public List<String> complaints() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .filter(message -> !message.contains("/api/"))
                .toList();
    }

    /** For people to look at, in the module's target/screenshots. */
    public void photograph(String name) throws IOException {
        Files.write(
                Files.createDirectories(Path.of("target/screenshots")).resolve(name + ".png"),
                driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }

    private void tabTo(WebElement control) {
        int distance = ((Number) driver.executeScript(TAB_DISTANCE, control)).intValue();
        String tabs = Keys.TAB.toString().repeat(Math.abs(distance));
        if (distance > 0) {
            type(tabs);
        } else if (distance < 0) {
            new Actions(driver)
                    .keyDown(Keys.SHIFT)
                    .sendKeys(tabs)
                    .keyUp(Keys.SHIFT)
                    .perform();
        }
        assertThat(driver.switchTo().activeElement()).as("where Tab has led").isEqualTo(control);
    }

    private WebElement control(String name) {
        return ((List<?>) driver.executeScript(CANDIDATES, name))
                .stream()
                        .map(WebElement.class::cast)
                        .filter(control -> control.getAccessibleName()
                                .replace('\u00a0', ' ')
                                .strip()
                                .equals(name))
                        .findFirst()
                        .orElseThrow(() -> new AssertionError("no control \"" + name + "\" in: "
                                + textOf("dialog[open], body:not(:has(dialog[open])) #page")));
    }

    /** The page redraws as the cluster changes. */
    private static void retry(Runnable step) {
        await().atMost(Duration.ofSeconds(Long.getLong("browser.patience", 180)))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .pollInSameThread()
                .untilAsserted(() -> {
                    try {
                        step.run();
                    } catch (WebDriverException e) {
                        throw new AssertionError(e.getRawMessage(), e);
                    }
                });
    }

    private static File program(String variable, String... names) {
        return Stream.concat(
                        Stream.ofNullable(System.getenv(variable)).map(File::new),
                        Arrays.stream(names)
                                .flatMap(name -> Arrays.stream(
                                                System.getenv("PATH").split(":", -1))
                                        .map(folder -> new File(folder, name))))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> new AssertionError(
                        "install " + names[0] + " (Debian: chromium, chromium-driver), or set " + variable));
    }
}
