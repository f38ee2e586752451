<?php // Reading, normalising, resolving and changing URIs and URLs, and what is said of the malformed.

use Uri\Rfc3986\Uri;
use Uri\WhatWg\Url;

function show(mixed ...$values): void { echo json_encode($values, JSON_UNESCAPED_SLASHES), "\n"; }
function attempt(Closure $action): void { try { $action(); } catch (Throwable $error) { show($error::class, $error->getMessage()); } }

foreach (['HTTP://Us%65r:p%2f@EX%41mple.com:080/a/./%7e/../b?%7e#%2f', '../a/./../../b/.', '//[::A]:', 'x:', './a:b', 'a b'] as $text) {
    $uri = Uri::parse($text);
    show($uri?->toString(), $uri?->toRawString(), $uri?->getUsername(), $uri?->getHost(), $uri?->getPort(), $uri?->getPath());
}
$base = new Uri('http://a/b/c/d;p?q');
show(array_map(fn($text) => $base->resolve($text)->toString(), ['g:h', 'g/', '//g', '?y', '#s', '', '.', '../..', '../../../g', 'g/../h']));
show($base->withScheme(null)->withUserInfo('u:p')->withPort(1)->withQuery(null)->withFragment('')->toString());
show($base->equals(new Uri('HTTP://A/b/c/d;p?q#f')), $base->equals($base->withFragment('f'), \Uri\UriComparisonMode::IncludeFragment));
attempt(fn() => $base->withPath('rootless'));
attempt(fn() => $base->withHost('a/b'));
attempt(fn() => $base->withPort(1)->withHost(null));
attempt(fn() => new Uri('a', new Uri('b')));
attempt(fn() => $base->__construct('again'));

$texts = ['HTTPS://u:p@bücher.example:443/a/../b c^?d#e', 'http:1.2.3.4./x', 'relative', 'http://a:99999/', 'http://[1::2::3]/', 'http://1.2.3.256'];
foreach ($texts as $text) {
    $url = Url::parse($text, null, $errors);
    show($url?->toAsciiString(), $url?->toUnicodeString(), array_map(fn($error) => [$error->type->name, $error->context, $error->failure], $errors));
}
$url = new Url('../x?y', new Url('https://example.com/a/b/c'));
show($url->withScheme('ws')->withUsername('a@b')->withPort(80)->withHost('é.fr')->withQuery(null)->withFragment('#f')->toAsciiString());
attempt(fn() => $url->withHost('a b'));
attempt(fn() => $url->withPort(70000));
show(serialize($url), unserialize(serialize($base))->toRawString(), (clone $url)->equals($url));
var_dump($url->__debugInfo());
