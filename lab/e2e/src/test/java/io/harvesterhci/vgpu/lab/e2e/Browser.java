package io.harvesterhci.vgpu.lab.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium on the console. Controls are found by the names that a screen reader would say. */
final class Browser implements AutoCloseable {
    private final ChromeDriver driver;

    Browser() {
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

    void open(String address) {
        driver.get("about:blank");
        driver.get(address);
    }

    void press(String name) {
        retry(() -> control(name).click());
    }

    /** As a hand does it: the page is drawn several times while the button is down. */
    void pressSlowly(String name) {
        new Actions(driver).clickAndHold(control(name)).perform();
        for (int frame = 0; frame < 3; frame++) {
            driver.executeAsyncScript("requestAnimationFrame(arguments[0])");
        }
        new Actions(driver).release().perform();
    }

    /** By the start of an option's text. */
    void choose(String name, String option) {
        retry(() -> control(name)
                .findElement(By.xpath("option[starts-with(., '" + option + "')]"))
                .click());
    }

    List<String> optionsOf(String name) {
        retry(() -> control(name));
        return control(name).findElements(By.tagName("option")).stream()
                .map(WebElement::getText)
                .toList();
    }

    void fill(String name, String text) {
        retry(() -> control(name).sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE, text));
    }

    void focus(String name) {
        retry(() -> driver.executeScript("arguments[0].focus()", control(name)));
    }

    void type(CharSequence... keys) {
        driver.switchTo().activeElement().sendKeys(keys);
    }

    void awaitFocusOn(String name) {
        retry(() -> assertThat(
                        driver.switchTo().activeElement().getAccessibleName().strip())
                .contains(name));
    }

    /** Presses Apply, and waits for the form to go. */
    void apply() {
        press("Apply");
        retry(() -> assertThat(textOf("dialog")).isEmpty());
    }

    void awaitText(String selector, String... parts) {
        retry(() -> assertThat(textOf(selector)).contains(parts));
    }

    void awaitCount(String selector, int count) {
        retry(() -> assertThat(all(selector)).hasSize(count));
    }

    List<WebElement> all(String selector) {
        return driver.findElements(By.cssSelector(selector));
    }

    /** The fields and buttons of the open form that have no name. */
    List<String> namelessControls() {
        return all("dialog :is(input, select, button)").stream()
                .filter(control ->
                        control.isDisplayed() && control.getAccessibleName().isBlank())
                .map(control -> control.getDomProperty("outerHTML"))
                .toList();
    }

    /** Since the last call: uncaught errors, and whatever the content security policy has blocked. */
    List<String> complaints() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .filter(message -> !message.contains("/api/"))
                .toList();
    }

    /** For people to look at, in lab/target/screenshots. */
    void photograph(String name) throws IOException {
        Files.write(
                Files.createDirectories(Lab.DIRECTORY.resolve("target/screenshots"))
                        .resolve(name + ".png"),
                driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }

    private String textOf(String selector) {
        return all(selector).stream()
                .map(WebElement::getText)
                .collect(joining("\n"))
                .strip();
    }

    private WebElement control(String name) {
        String scope = all("dialog[open]").isEmpty() ? "#page" : "dialog";
        return all(scope + " :is(a, button, input, select)").stream()
                .filter(control -> control.getAccessibleName()
                                .replace('\u00a0', ' ')
                                .strip()
                                .equals(name)
                        && control.isDisplayed())
                .findFirst()
                .orElseThrow(() -> new AssertionError("no control \"" + name + "\" in: " + textOf(scope)));
    }

    /** The page redraws as the cluster changes. */
    private static void retry(Runnable step) {
        Lab.eventually(() -> {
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
