<?php
function show(mixed ...$values): void { echo json_encode($values, JSON_UNESCAPED_UNICODE), "\n"; }

show(Normalizer::normalize('Ǆﬁß', Normalizer::NFKC_CF), Normalizer::getRawDecomposition('ệ'), Normalizer::normalize("\xFF"), intl_get_error_message());
show(grapheme_stripos("xE\u{301}é", 'é'), grapheme_strrpos('ababa', 'ab', -3), grapheme_strstr('a🇫🇷b', '🇫🇷', true), grapheme_strpos("e\u{301}", 'e'));
show(grapheme_extract("ae\u{301}b", 3, GRAPHEME_EXTR_MAXBYTES, 0, $next), $next, grapheme_levenshtein("e\u{301}ab", 'éb'), grapheme_substr('a👍🏽bc', -3, 2));
show(idn_to_ascii('Ünï.例え.'), idn_to_ascii('ab--c..d-', IDNA_DEFAULT, INTL_IDNA_VARIANT_UTS46, $info), $info, idn_to_utf8('xn--fa-hia.de'));

$words = ['b' => 'ñu', 'a' => 'nz', 'c' => '10', 'd' => '9', 'e' => 'Ob'];
show(collator_asort(collator_create('es'), $words), $words, new Collator('de@collation=phonebook')->compare('Äb', 'Ad'), new Collator('de')->compare('Äb', 'Ad'));

show(Locale::canonicalize('DE-de-u-co-phonebk'), Locale::parseLocale('sr-Latn-RS'), Locale::acceptFromHttp('xx, pt-BR;q=0.4, fr;q=0.2'), Locale::lookup(['de', 'de-CH'], 'de-CH-1996'));
show(Locale::getDisplayName('pt_BR', 'de'), Locale::getDisplayLanguage('fi', 'fi'), Locale::getDisplayRegion('-JP', 'fr'), Locale::composeLocale(['language' => 'en', 'region' => 'US', 'private0' => 'a']));
show(IntlChar::toupper('ǆ'), IntlChar::totitle(0x1C6), IntlChar::charType('€'), IntlChar::digit('٧'), IntlChar::isWhitespace(0xA0), IntlChar::charDirection('א'), IntlChar::charMirror('('), IntlChar::ord('ab'));
show(IntlChar::hasBinaryProperty(' ', IntlChar::PROPERTY_WHITE_SPACE), IntlChar::hasBinaryProperty('a', IntlChar::PROPERTY_CHANGES_WHEN_UPPERCASED), IntlChar::isUWhiteSpace("\n"));

$samples = ['Щука и Жук, ЖУК', 'Θεσσαλονίκη ψυχή', 'ぎゅうにゅう きって ラーメン', '안녕 한국어', 'a北京，上海', 'नमस्ते दुनिया', 'مرحبا', 'שלום', 'Æøå «ß» Đ', 'საქართველო', 'Հայաստան'];
foreach (['Any-Latin', 'Any-Latin; Latin-ASCII; Lower()'] as $id) {
    show(...array_map(Transliterator::create($id)->transliterate(...), $samples));
}
show(transliterator_transliterate('Russian-Latin/BGN', 'Её объект, Елена'), transliterator_transliterate('de-ASCII', 'Äpfel ÖL süß'), transliterator_transliterate('[^a-c\u0020] Remove; Title', 'abd cab'));
show(Transliterator::createFromRules(':: NFD; :: [:Mn:] Remove; :: NFC;')->transliterate('éàü', 1, 2), Transliterator::create('None'), intl_get_error_message());
