<?php // Writes locales.txt from the Unicode CLDR data of a PHP that has ICU: php locales.php > locales.txt
// A row is "LOCALE KEY", a tab and a value. A locale has only the rows in which it differs from its parent.

/** The languages that get every name of a language, region, script and time zone. Each costs about 30 KB. */
const NAMING = ['ar', 'de', 'en', 'es', 'fr', 'it', 'ja', 'ko', 'nl', 'pl', 'pt', 'ru', 'sv', 'tr', 'uk', 'zh'];

/** Tags from before the present syntax. */
const LEGACY = [
    'art-lojban', 'cel-gaulish', 'en-gb-oed', 'i-ami', 'i-bnn', 'i-default', 'i-enochian', 'i-hak', 'i-klingon',
    'i-lux', 'i-mingo', 'i-navajo', 'i-pwn', 'i-tao', 'i-tay', 'i-tsu', 'no-bok', 'no-nyn', 'sgn-be-fr',
    'sgn-be-nl', 'sgn-br', 'sgn-ch-de', 'sgn-co', 'sgn-de', 'sgn-dk', 'sgn-es', 'sgn-fr', 'sgn-gb', 'sgn-gr',
    'sgn-ie', 'sgn-it', 'sgn-jp', 'sgn-mx', 'sgn-ni', 'sgn-nl', 'sgn-no', 'sgn-pt', 'sgn-se', 'sgn-us', 'sgn-za',
    'zh-cmn', 'zh-cmn-hans', 'zh-cmn-hant', 'zh-gan', 'zh-guoyu', 'zh-hakka', 'zh-min', 'zh-min-nan', 'zh-wuu',
    'zh-xiang', 'zh-yue',
];

function formatter(string $locale, int $date, int $time, string $zone = 'UTC'): IntlDateFormatter
{
    return new IntlDateFormatter($locale, $date, $time, $zone, IntlDateFormatter::GREGORIAN);
}

/** @param list<string> $currencies */
function numbers(string $locale, array $currencies): Generator
{
    $decimal = new NumberFormatter($locale, NumberFormatter::DECIMAL);
    yield 'symbols' => implode('|', array_map($decimal->getSymbol(...), range(0, 17)));
    yield 'digits' => implode(array_map($decimal->format(...), range(0, 9)));
    foreach ([1, 2, 3, 4, 10, 12] as $style) {
        yield "number.$style" => new NumberFormatter($locale, $style)->getPattern();
    }
    $money = new NumberFormatter($locale, NumberFormatter::CURRENCY);
    yield 'currency' => $money->getTextAttribute(NumberFormatter::CURRENCY_CODE);
    foreach ($currencies as $code) {
        $money->setTextAttribute(NumberFormatter::CURRENCY_CODE, $code);
        yield "currency.$code" => $money->getSymbol(NumberFormatter::CURRENCY_SYMBOL);
        if ($locale === 'en') {
            yield "decimals.$code" => (string) $money->getAttribute(NumberFormatter::MAX_FRACTION_DIGITS);
        }
    }
    $ordinal = new NumberFormatter($locale, NumberFormatter::ORDINAL);
    $forms = array_map(fn(int $n) => preg_replace('/\p{Nd}+/u', '#', $ordinal->format($n)), range(0, 199));
    yield 'ordinals' => implode('|', count(array_unique($forms)) === 1 ? [$forms[0]] : $forms);
}

function dates(string $locale): Generator
{
    $formatter = formatter($locale, 0, 0);
    $names = function (string $pattern, array $moments) use ($formatter): string {
        $formatter->setPattern($pattern);
        return implode('|', array_map($formatter->format(...), $moments));
    };
    $months = array_map(fn(int $month) => gmmktime(0, 0, 0, $month, 1, 2024), range(1, 12));
    $days = array_map(fn(int $day) => gmmktime(0, 0, 0, 1, $day, 2024), range(7, 13));
    $quarters = [$months[0], $months[3], $months[6], $months[9]];
    $fields = ['M' => $months, 'L' => $months, 'E' => $days, 'c' => $days, 'Q' => $quarters, 'G' => [-7e10, 0]];
    foreach ($fields as $letter => $moments) {
        foreach ([3, 4, 5] as $width) {
            yield "$letter$width" => $names(str_repeat($letter, $width), $moments);
        }
    }
    yield 'a3' => $names('a', [0, 50000]);
    yield 'B3' => $names('B', range(60, 86400, 3600));
    $calendar = IntlCalendar::createInstance('UTC', $locale);
    yield 'week' => $calendar->getFirstDayOfWeek() . '|' . $calendar->getMinimalDaysInFirstWeek();
    $offset = new IntlDateFormatter($locale, 0, 0, 'GMT+01:00', null, 'OOOO')->format(0);
    yield 'gmt' => preg_replace('/\+.*\p{Nd}/u', '#', $offset);
    foreach (range(0, 3) as $style) {
        yield "date.$style" => $date = formatter($locale, $style, -1)->getPattern();
        yield "time.$style" => formatter($locale, -1, $style)->getPattern();
        $time = formatter($locale, -1, 3)->getPattern();
        yield "both.$style" => strtr(formatter($locale, $style, 3)->getPattern(), [$date => '{1}', $time => '{0}']);
    }
}

/** @return array<string, array{string, int}> A zone and a moment for each English name, such as "Central European Time". */
function zones(array &$rows): array
{
    $samples = [];
    foreach (DateTimeZone::listIdentifiers(DateTimeZone::ALL_WITH_BC) as $zone) {
        if (IntlTimeZone::createTimeZone($zone)->getID() === 'Etc/Unknown') {
            continue;
        }
        $formatter = new IntlDateFormatter('en', 0, 0, $zone, null, 'zzzz');
        foreach ([1705320000, 1721044800] as $moment) {
            $name = $formatter->format($moment);
            if (!str_starts_with($name, 'GMT')) {
                $rows["root zone.$zone." . new DateTimeZone($zone)->getOffset(new DateTime("@$moment"))] = $name;
                $samples[$name] ??= [$zone, $moment];
            }
        }
    }
    return $samples;
}

/** @param list<string> $locales */
function names(string $locale, array $locales, array $zones): Generator
{
    $namesAll = in_array(strtok($locale, '_'), NAMING);
    $parts = array_map(Locale::parseLocale(...), $namesAll ? $locales : [$locale]);
    foreach (['language' => '', 'script' => 'und_', 'region' => 'und_'] as $kind => $prefix) {
        foreach (array_unique(array_column($parts, $kind)) as $code) {
            yield "$kind.$code" => ('Locale::getDisplay' . $kind)($prefix . $code, $locale);
        }
    }
    yield 'qualified' => str_replace(['xx', 'XY'], ['{0}', '{1}'], Locale::getDisplayName('xx_XY', $locale));
    [$before, $after] = explode('XY', Locale::getDisplayName('xx_XY', $locale));
    $details = fn(string $name) => substr(Locale::getDisplayName($name, $locale), strlen($before), -strlen($after) ?: null);
    yield 'separator' => str_replace(['Qaaa', 'XY'], '', $details('xx_Qaaa_XY'));
    foreach (['Hans', 'Hant'] as $script) {
        yield "qualifier.$script" => $details("xx_$script");
    }
    foreach ($namesAll ? $zones : ['Coordinated Universal Time' => ['UTC', 0]] as $name => [$zone, $moment]) {
        foreach (['short' => IntlTimeZone::DISPLAY_SHORT, 'long' => IntlTimeZone::DISPLAY_LONG] as $width => $style) {
            $icuZone = IntlTimeZone::createTimeZone($zone);
            $icuZone->getOffset($moment * 1000.0, false, $raw, $saving);
            $shown = $icuZone->getDisplayName($saving !== 0, $style, $locale);
            yield "$width.$name" => preg_match('/\p{Nd}/u', $shown) ? '' : $shown;
        }
    }
}

$locales = ResourceBundle::getLocales('');
sort($locales);
$currencies = array_keys(iterator_to_array(new ResourceBundle('en', 'ICUDATA-curr')['Currencies']));
[$rows, $known] = [[], []];
$zones = zones($rows);
for ($code = 'aa'; strlen($code) <= 3; $code = str_increment($code)) {
    try {
        new NumberFormatter($code, NumberFormatter::DECIMAL);
        $rows["root iso.$code"] = '';
    } catch (ValueError) {
        // ISO 639 has no such language.
    }
}
foreach (LEGACY as $tag) {
    $rows["root legacy.$tag"] = Locale::canonicalize($tag);
}
foreach (['root', ...$locales] as $locale) {
    $parent = $locale;
    do {
        $parent = str_contains($parent, '_') ? substr($parent, 0, strrpos($parent, '_')) : 'root';
    } while ($parent !== 'root' && !isset($known[$parent]));
    $source = $locale === 'root' ? 'en' : $locale;
    $own = [...numbers($source, $currencies), ...dates($source)];
    $isNamed = $locale !== 'root' && ($parent === 'root' || preg_match('/^(en_..|zh_Hant|pt_PT)$/', $locale));
    $known[$locale] = [...$known[$parent] ?? [], ...$own, ...$isNamed ? names($locale, $locales, $zones) : []];
    $known[$locale]['name'] = $locale;
    foreach ($known[$locale] as $key => $value) {
        if ($value !== ($known[$parent][$key] ?? '') || $locale === 'root') {
            $rows["$locale $key"] = $value;
        }
    }
}
ksort($rows, SORT_STRING);
foreach ($rows as $key => $value) {
    echo "$key\t$value\n";
}
