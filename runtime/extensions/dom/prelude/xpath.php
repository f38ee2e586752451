<?php

#[\Sengi\Uncloneable]
#[\Sengi\Unserializable]
class DOMXPath
{
    public DOMDocument $document { get => dom_xpath_read($this, 'document'); }
    public bool $registerNodeNamespaces {
        get => dom_xpath_read($this, 'registerNodeNamespaces');
        set { dom_xpath_write($this, 'registerNodeNamespaces', $value); }
    }

    public function __construct(DOMDocument $document, bool $registerNodeNS = true)
    {
        dom_xpath_construct($this, $document, $registerNodeNS);
    }

    public function evaluate(string $expression, ?DOMNode $contextNode = null, bool $registerNodeNS = true): mixed
    {
        return dom_xpath_evaluate($this, $expression, $contextNode, func_num_args() > 2 ? $registerNodeNS : null);
    }

    public function query(string $expression, ?DOMNode $contextNode = null, bool $registerNodeNS = true): mixed
    {
        return dom_xpath_query($this, $expression, $contextNode, func_num_args() > 2 ? $registerNodeNS : null);
    }

    public function registerNamespace(string $prefix, string $namespace): bool
    {
        return dom_xpath_register_namespace($this, $prefix, $namespace);
    }

    public function registerPhpFunctions(array|string|null $restrict = null): void
    {
        dom_xpath_register_php_functions($this, $restrict);
    }

    public function registerPhpFunctionNS(string $namespaceURI, string $name, callable $callable): void
    {
        dom_xpath_register_php_function_ns($this, $namespaceURI, $name, $callable);
    }

    public static function quote(string $str): string
    {
        return dom_xpath_quote($str);
    }
}
