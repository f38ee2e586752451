<?php
function show(mixed ...$values): void { echo json_encode($values, JSON_UNESCAPED_UNICODE), "\n"; }

foreach (['en_GB', 'fr_FR', 'de_CH', 'es_ES', 'en_IN', 'ar_EG', 'sv_SE', 'ja_JP', 'pt_BR', 'nl_NL'] as $locale) {
    $decimal = new NumberFormatter($locale, NumberFormatter::DECIMAL);
    $money = new NumberFormatter($locale, NumberFormatter::CURRENCY);
    show($text = $decimal->format(-1234567.8915), $decimal->parse($text), $decimal->format(1234), $money->format(-1234.5), $money->formatCurrency(5, 'KWD'), $money->getPattern());
    show(numfmt_format(numfmt_create($locale, NumberFormatter::PERCENT), 0.125), new NumberFormatter($locale, NumberFormatter::ORDINAL)->format(1));
    foreach (range(0, 3) as $style) {
        $dates = new IntlDateFormatter($locale, $style, $style, 'Europe/Paris');
        show($text = $dates->format(1720000000), $style > 1 ? $dates->parse($text) : null);
    }
}
foreach (['#,##0.00;(#)', '00.###E+00', '##0.0E0', '@@#', "'#'0 ‰", '#.##', '.00', '#,##,##0'] as $pattern) {
    $formatter = new NumberFormatter('en', NumberFormatter::PATTERN_DECIMAL, $pattern);
    show($formatter->getPattern(), ...array_map($formatter->format(...), [0, 0.255, -99999.996, PHP_INT_MAX, INF]));
}
$formatter = new NumberFormatter('en', NumberFormatter::DECIMAL);
$formatter->setAttribute(NumberFormatter::FRACTION_DIGITS, 1);
$formatter->setAttribute(NumberFormatter::ROUNDING_MODE, NumberFormatter::ROUND_HALFUP);
$formatter->setSymbol(NumberFormatter::GROUPING_SEPARATOR_SYMBOL, '_');
$offset = 2;
show((clone $formatter)->format(1234.25), $formatter->parse('a 12.5e2 b', NumberFormatter::TYPE_INT64, $offset), $offset, $formatter->parse('x'), $formatter->getErrorMessage());
$words = new NumberFormatter('en', NumberFormatter::SPELLOUT);
show($words->format(-1200034.5), $words->setTextAttribute(NumberFormatter::DEFAULT_RULESET, '%spellout-ordinal'), $words->format(120), $words->format(42));

foreach (['en_US', 'de_DE', 'ru_RU'] as $locale) {
    show(IntlDateFormatter::formatObject(new DateTime('2021-01-03 00:04:05.678 -03:30'), "G yy Y w W e LLLL MMMM EEEEE QQQ D F h k K SS O X ZZZZ 'o''clock'", $locale));
}
$strict = new IntlDateFormatter('en', timezone: 'UTC', pattern: 'yyyyMMdd');
show($strict->parse('20230230'), $strict->setLenient(false), $strict->parse('20230230'), $strict->getErrorCode());

$message = "{n, plural, offset:1 =0 {nobody} one {{who} and # other} few {# few} other {{who} and # others }} isn't '{'quoted'}' {missing}";
show(...array_map(fn(int $n) => MessageFormatter::formatMessage('pl', $message, ['n' => $n, 'who' => 'A']), [0, 2, 4, 12001]));
show(msgfmt_format_message('en_US', '{0, selectordinal, one {#st} two {#nd} other {#th}} {1, number, currency} {2, date, long} {3, choice, 0#none|1#one|1<many}', [22, 3.5, 86400, 2]));
show(MessageFormatter::create('en', '{a, select, b {c}}'), intl_get_error_message());
