<?php

namespace Dom;

#[\Sengi\Uncloneable]
#[\Sengi\Unserializable]
final class XPath
{
    public Document $document { get => \dom_xpath_read($this, 'document'); }
    public bool $registerNodeNamespaces {
        get => \dom_xpath_read($this, 'registerNodeNamespaces');
        set { \dom_xpath_write($this, 'registerNodeNamespaces', $value); }
    }

    public function __construct(Document $document, bool $registerNodeNS = true)
    {
        \dom_xpath_construct($this, $document, $registerNodeNS);
    }

    public function evaluate(
        string $expression,
        ?Node $contextNode = null,
        bool $registerNodeNS = true,
    ): NodeList|string|float|bool|null {
        return \dom_xpath_evaluate($this, $expression, $contextNode, func_num_args() > 2 ? $registerNodeNS : null);
    }

    public function query(string $expression, ?Node $contextNode = null, bool $registerNodeNS = true): NodeList
    {
        return \dom_xpath_query($this, $expression, $contextNode, func_num_args() > 2 ? $registerNodeNS : null);
    }

    public function registerNamespace(string $prefix, string $namespace): bool
    {
        return \dom_xpath_register_namespace($this, $prefix, $namespace);
    }

    public function registerPhpFunctions(array|string|null $restrict = null): void
    {
        \dom_xpath_register_php_functions($this, $restrict);
    }

    public function registerPhpFunctionNS(string $namespaceURI, string $name, callable $callable): void
    {
        \dom_xpath_register_php_function_ns($this, $namespaceURI, $name, $callable);
    }

    public static function quote(string $str): string
    {
        return \dom_xpath_quote($str);
    }
}
