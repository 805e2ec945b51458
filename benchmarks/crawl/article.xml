<meta_metadata_repository name="benchmark">
  <meta_metadata name="benchmark_page" extends="document" parser="xpath">
    <selector url_regex="https?://127[^/]+/(article|small|graph)/.*" />
    <scalar name="title" xpath="//title" />
    <scalar name="description" xpath="//meta[@name='description']/@content" />
    <scalar name="language" scalar_type="String" xpath="/html/@lang" />
    <scalar name="site_name" scalar_type="String" xpath="//meta[@property='og:site_name']/@content" />
    <scalar name="kind" scalar_type="String" xpath="//meta[@property='og:type']/@content" />
    <scalar name="image" scalar_type="ParsedURL" xpath="//meta[@property='og:image']/@content" />
    <scalar name="canonical" scalar_type="ParsedURL" xpath="//link[@rel='canonical']/@href" />
    <scalar name="headline" scalar_type="String" xpath="//h1" />
    <collection name="headings" child_scalar_type="String" xpath="//h2" />
    <collection name="pictures" child_scalar_type="ParsedURL" xpath="//img/@src" />
  </meta_metadata>
</meta_metadata_repository>
