# Copies the storefront and what it needs to an empty folder, and loads it from there.
set -eu
stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT
for part in schema catalog orders payments storefront; do
  mkdir "$stage/$part"
  cp -R "../$part"/* "$stage/$part/"
  echo "staged $part"
done
node "$stage/storefront/index.mjs"
echo "the staged storefront loads"
