<?php

$classic = new DOMDocument();
$classic->loadHTML('<title>t</title><p>a&nbsp;&eacute;<p class=x>b<br><input checked><ul><li>1<li><a href="a b">2</a></ul><script>a<b</script>');
echo $classic->saveHTML();
$classic->formatOutput = true;
echo $classic->saveHTML();

$page = Dom\HTMLDocument::createFromString(
    '<!DOCTYPE html><title> A  b </title><table><tr><td class="x y">1<td>2</table><b><i>c</b>d</i><svg><circle/></svg><template><p>t</template>',
    LIBXML_NOERROR,
);
$cell = $page->querySelector('table > tbody td.x:not(:last-child)');
$cell->classList->toggle('y');
$cell->innerHTML = '<em>&lt;é</em>';
$cell->insertAdjacentHTML(Dom\AdjacentPosition::AfterEnd, '<td id=n>3');
echo $page->title, ' ', $cell->tagName, ' ', count($page->querySelectorAll('td:nth-child(odd), b:has(i) + i')), "\n";
echo $page->getElementById('n')->closest('tr')->outerHTML, "\n", $page->saveHtml(), "\n", $page->saveXml(), "\n";

$xml = Dom\XMLDocument::createEmpty();
$xml->append($top = $xml->createElementNS('urn:a', 'a'));
$top->setAttributeNS('urn:b', 'b', '1');
$top->append($xml->createElement('plain'));
echo $xml->saveXml(), "\n";
$import = 'Dom\import_simplexml';
echo $import(new SimpleXMLElement('<q/>'))::class, Dom\import_simplexml(new SimpleXMLElement('<r/>'))->tagName, "\n";
