<?php

function attempt(callable $action): void
{
    try {
        echo json_encode($action(), JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ': ', $failure->getMessage(), "\n";
    }
}

$document = new DOMDocument();
$document->loadXML('<!DOCTYPE r [<!ENTITY e "x<i>y</i>"><!ATTLIST a k ID #IMPLIED>]><r xmlns:p="urn:p"><a k="one">é&e;</a><p:b/><c/><d/></r>');
$root = $document->documentElement;
$all = $document->getElementsByTagName('*');
attempt(fn() => [$all->length, $root->textContent, $document->getElementById('one') === $root->firstChild, $root]);
$root->append($document->createElementNS('urn:p', 'p:e', 'a&amp;b'), 'tail');
$root->firstChild->after($root->lastElementChild);
attempt(fn() => [$all->length, $all[2]->getNodePath(), $document->saveXML()]);
attempt(fn() => $root->firstChild->appendChild($root));
attempt(fn() => $root->removeChild($document->createElement('x')));
attempt(fn() => $root->firstChild->firstChild->substringData(2, 1));
attempt(fn() => $root->nodeType = 1);
foreach ($root->childNodes as $index => $child) {
    echo "$index:$child->nodeName ";
    $root->removeChild($child);
}
echo $document->saveXML($root), "\n";

// A child outlives the detached parent that nothing refers to.
$orphan = $document->createElement('parent')->appendChild($document->createElement('child'));
unset($document, $root, $all, $child);
attempt(fn() => [$orphan->parentNode, $orphan->ownerDocument->documentElement->tagName]);

$document = new DOMDocument();
$document->loadXML('<l><i n="3">a<i n="9">z</i></i><i n="1">b</i><!--c--><i n="2">c</i></l>');
$xpath = new DOMXPath($document);
$xpath->registerNamespace('php', 'http://php.net/xpath');
$xpath->registerPhpFunctions('strtoupper');
foreach (['//i[1]', '(//i)[last()]', '//i[@n > 1]/@n', '//i/preceding::i | //comment()', '//i/text()', 'sum(//@n) div 7',
    'php:functionString("strtoupper", //i)', 'substring("12345", 1.5, 2.6)', 'php:function("strlen", "")'] as $expression) {
    attempt(function () use ($xpath, $expression) {
        $result = $xpath->evaluate($expression);
        return is_object($result) ? array_map(fn($node) => $node->getNodePath(), [...$result]) : $result;
    });
}
