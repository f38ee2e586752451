//! `sengi analyze`.

use expect_test::expect;

use super::Folder;

/// A line for each finding, and the exit code. Warnings are marked, and so are files other than `a.php`.
fn findings_in(folder: &Folder, paths: &str) -> (String, Option<i32>) {
    let output = folder.sengi(&format!("analyze {paths} --json"));
    let findings: Vec<serde_json::Value> = serde_json::from_slice(&output.stdout).unwrap();
    let line = |finding: &serde_json::Value| {
        let [file, severity, message] = ["file", "severity", "message"].map(|key| finding[key].as_str().unwrap());
        let file = if file == "a.php" { String::new() } else { format!("{file}:") };
        let mark = if severity == "warning" { "warning: " } else { "" };
        format!("{file}{} {mark}{message}\n", finding["line"])
    };
    (findings.iter().map(line).collect(), output.status.code())
}

fn findings(source: &str) -> (String, Option<i32>) {
    findings_in(&Folder::with(&[("a.php", source)]), "a.php")
}

#[test]
fn reports_what_must_fail() {
    let (findings, code) = findings(
        r#"<?php namespace App;
        abstract class Shape { const SIDES = 0; function scale(float $factor) {} }
        final class Square extends Shape implements \Countabel {}
        final class Circle extends Shape { function grow() { $this->scael(self::SIDE); } }
        enum Unit { case Metre; }
        function area(Circle $circle, int $count = 1) { return $circle->grwo() * $cuont; }
        function wrong(string $name) {
            $circle = new Circle;
            $circle->scale('twice');
            area($name); area(new \stdClass); area($circle, cuont: 2); area();
            aera(strlne(...), \count([], 0, 0), [] . PHP_EOLL);
            new Shape; new Exception; Unit::Meter; Unit::all(); (new \ArrayObject)->cuont();
        }"#,
    );
    expect![[r#"
        3 Class "Countabel" not found; did you mean Countable?
        4 Undefined constant App\Circle::SIDE; did you mean SIDES?
        4 Call to undefined method App\Circle::scael(); did you mean scale?
        6 Call to undefined method App\Circle::grwo(); did you mean grow?
        6 warning: Undefined variable $cuont; did you mean $count?
        9 App\Shape::scale(): Argument #1 ($factor) must be of type float, string given
        10 App\area(): Argument #1 ($circle) must be of type App\Circle, stdClass given
        10 App\area(): Argument #1 ($circle) must be of type App\Circle, string given
        10 App\area(): Unknown named parameter $cuont; did you mean $count?
        10 Too few arguments to App\area(): 0 passed, 1 expected
        11 Call to undefined function App\aera(); did you mean App\area?
        11 Call to undefined function App\strlne(); did you mean strlen?
        11 Undefined constant "App\PHP_EOLL"; did you mean PHP_EOL?
        11 Too many arguments to count(): 3 passed, at most 2 expected
        12 Class "App\Exception" not found; did you mean \Exception?
        12 Undefined constant App\Unit::Meter; did you mean Metre?
        12 Call to undefined method App\Unit::all()
        12 Call to undefined method ArrayObject::cuont(); did you mean count?
        12 Cannot instantiate abstract class App\Shape
    "#]]
    .assert_eq(&findings);
    assert_eq!(code, Some(1));
}

#[test]
fn is_quiet_on_what_can_work() {
    let source = r#"<?php
        interface Sized { const UNIT = 1; }
        trait Greets { const WORD = 'hi'; function hello() { return $this->provided(); } }
        abstract class Base { function run() { return $this->step(); } }
        final class Box implements Sized { use Greets { hello as hi; } function __toString() { return ''; } }
        final class Proxy { function __call($name, $arguments) {} }
        enum Unit: int { case Metre = 1; }
        function take(Stringable|int $it, ?string $text = null, ...$rest) {}
        function fail(): never { exit; }
        function fill(&$out) { $out = 1; }
        function &shared() { return $created; }
        function all(Proxy $proxy, $any) {
            $box = new Box;
            $box->hi(); $proxy->anything(); Unit::tryFrom(Box::UNIT . Box::WORD);
            take($box, $box, extra: 1); take('12', 5); take(...$any);
            $changes = []; fill($changes); take($changes);
            preg_match('/a/', strlen(null), $groups); echo $groups, $absent ?? '';
            if (function_exists('optional')) optional();
            eval('class Late {}'); new Late;
            take(fail());
        }"#;
    assert_eq!(findings(source), (String::new(), Some(0)));
}

#[test]
fn goes_by_declared_and_inferred_types() {
    let (findings, _) = findings(
        r#"<?php
        interface Store { function find(int $id): ?User; }
        class Memory implements Store { function find(int $id): ?User { return $this->users; } }
        class User {
            private const SALT = 1;
            public int $age = 0;
            private string $hash = '';
            function __construct(public readonly Store $store) {}
            private function rehash(): static { return $this->store->fnid(1); }
            function age(): int { return "x"; }
            function name(): string {}
        }
        function show(User $user, array $rows, bool $flag) {
            $user->store->find(1)?->nmae();
            echo $user->aeg, $user->hash, User::SALT, User::$count;
            $user->age = 'old';
            $user->store = new Memory;
            $user->rehash();
            User::age();
            $value = $flag ? 'text' : 1;
            $value->method();
            $value = $user;
            $value->store->find([]);
            return $rows * 2 + $user->age % 0;
        }
        class Broken implements Store {}"#,
    );
    expect![[r#"
        3 warning: Undefined property: Memory::$users
        9 Call to undefined method Store::fnid(); did you mean find?
        10 User::age(): Return value must be of type int, string returned
        11 User::name(): Return value must be of type string, none returned
        14 Call to undefined method User::nmae(); did you mean name?
        15 Access to undeclared static property User::$count
        15 Cannot access private constant User::SALT
        15 Cannot access private property User::$hash
        15 warning: Undefined property: User::$aeg; did you mean $age?
        16 Cannot assign string to property User::$age of type int
        17 Cannot modify readonly property User::$store from outside
        18 Call to private method User::rehash() from outside
        19 Non-static method User::age() cannot be called statically
        21 Call to a member function method() on int|string
        23 Store::find(): Argument #1 ($id) must be of type int, array given
        24 Unsupported operand types: array * int
        24 Modulo by zero
        26 Class Broken must implement Store::find()
    "#]]
    .assert_eq(&findings);
}

#[test]
fn allows_for_subclasses_magic_and_conversion() {
    let source = r#"<?php
        class Node { protected $depth; private function own() {} function accept(int $level) { $this->own(); } }
        class Leaf extends Node {
            public $value;
            function text(Node $other) { return $other->depth; }
            function accept(int|array $level = 0) {}
            function __toString() { return ''; }
        }
        class Magic { private $kept; function __get($name) {} function __set($name, $value) {} }
        #[AllowDynamicProperties] class Bag { public int $count = 0; }
        function convert(): int { return "12"; }
        function lazily(): Generator { yield; return 1; }
        function all(Node $node, Magic $magic, Bag $bag, Exception $error, array $rows) {
            $node->text($node); $node->accept([]); $node->accept(); echo $node->value, strlen($node);
            $magic->kept = $magic->other; $bag->extra = $bag->count = '3';
            $error->getSeverity();
            $last = null;
            foreach ($rows as $row) { if ($row) $last->accept(1); $last = $node; }
            $made = 0;
            try { $made = $node; convert(); } catch (Error) { $made->accept(1); }
            $shared = 1; $change = function () use (&$shared, $node) { $shared = $node; }; $change(); $shared->accept(1);
            return fn() => $magic->kept . $this->anything();
        }"#;
    assert_eq!(findings(source), (String::new(), Some(0)));
}

#[test]
fn is_quiet_only_where_a_test_rules_the_code_out() {
    let (findings, _) = findings(
        r#"<?php
        final class Box { const IS_OLD = PHP_MAJOR_VERSION < 8; }
        class Open {}
        if (PHP_VERSION_ID < 80000) { function polyfill() { each([]); } class Old extends Gone {} }
        function guarded(Box $box, Open $open) {
            if (version_compare(PHP_VERSION, '8.0.0', '<')) { each([]); } else { first(); }
            Box::IS_OLD && each([]);
            $isNew = \PHP_VERSION_ID >= 80100;
            echo $isNew ? second() : each([]), match (PHP_OS_FAMILY) { 'Windows' => each([]), default => 1 };
            if (method_exists($box, 'newer')) { $box->newer(); } else { $box->older(); }
            if ($open instanceof Elsewhere) { $open->special(); }
            $box->third();
            if (PHP_VERSION_ID >= 80000) { return; }
            return fn() => each([]);
        }"#,
    );
    expect![[r#"
        6 Call to undefined function first()
        9 Call to undefined function second()
        12 Call to undefined method Box::third()
    "#]]
    .assert_eq(&findings);
}

#[test]
fn takes_a_folder_for_a_library() {
    let folder = Folder::with(&[
        ("lib/User.php", "<?php namespace App; class User extends Model { function save(): void {} }"),
        ("lib/Model.php", "<?php namespace App; class Model {} new class implements \\Other\\Kind {};"),
        (
            "lib/deep/use.php",
            "<?php namespace App;\nfunction f(User $user) { $user->svae(); new Usr; new \\Other\\Thing; }",
        ),
        ("lib/broken.php", "<?php break;"),
        ("lib/vendor/theirs.php", "<?php strlen();"),
    ]);
    let (findings, code) = findings_in(&folder, "lib");
    expect![[r#"
        lib/broken.php:1 'break' not in the 'loop' or 'switch' context
        lib/deep/use.php:2 Class "App\Usr" not found; did you mean App\User?
        lib/deep/use.php:2 Call to undefined method App\User::svae(); did you mean save?
    "#]]
    .assert_eq(&findings);
    assert_eq!(code, Some(1));
}

#[test]
fn reads_the_packages_of_a_project_without_checking_them() {
    let installed = r#"{"packages": [{"name": "acme/log", "autoload": {"psr-4": {"Acme\\": "src"}}}]}"#;
    let folder = Folder::with(&[
        ("composer.json", r#"{"autoload": {"psr-4": {"App\\": "src"}}, "bin": ["bin/tool"]}"#),
        (
            "bin/tool",
            "#!/usr/bin/env php\n<?php require __DIR__ . '/../vendor/autoload.php';\n$job = new App\\Job; $job->rnu();",
        ),
        (
            "src/Job.php",
            "<?php namespace App; class Job { function run(\\Acme\\Log $log) { $log->wirte(new \\Other\\Thing); } }",
        ),
        ("vendor/autoload.php", "<?php"),
        ("vendor/composer/installed.json", installed),
        ("vendor/acme/log/src/Log.php", "<?php namespace Acme; class Log { function write() { strlen(); } }"),
    ]);
    expect![[r#"
        src/Job.php:1 Class "Other\Thing" not found
        src/Job.php:1 Call to undefined method Acme\Log::wirte(); did you mean write?
        bin/tool:3 Call to undefined method App\Job::rnu(); did you mean run?
    "#]]
    .assert_eq(&findings_in(&folder, ".").0);
    assert_eq!(findings_in(&folder, "src/Job.php").0.lines().count(), 2);
}
