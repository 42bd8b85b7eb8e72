"""Reads from vk.xml what the driver's version of Vulkan and its extensions consist of."""
import re
import xml.etree.ElementTree as ET
from dataclasses import dataclass, field
from pathlib import Path

CORE_VERSIONS = ["VK_VERSION_1_0", "VK_VERSION_1_1", "VK_VERSION_1_2", "VK_VERSION_1_3"]
FEATURES = "VkPhysicalDeviceFeatures2"
PROPERTIES = "VkPhysicalDeviceProperties2"


@dataclass
class Member:
    path: str  # from the start of the structure
    name: str  # among all features, or all properties
    declaration: str


@dataclass
class Structure:
    name: str
    type_name: str
    extends: str
    members: list[Member]


@dataclass
class Command:
    function: str  # the driver's name for it, which its aliases share
    level: str
    minor_version: int | None = None
    extensions: list[str] = field(default_factory=list)


@dataclass
class Extension:
    name: str
    version: int
    is_instance: bool = False


def newer_structure(name: str, type_name: str, extends: str, *declarations: str) -> Structure:
    members = [Member(text.split()[1], text.split()[1], text) for text in declarations]
    return Structure(f"VkPhysicalDevice{name}", f"VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_{type_name}",
                     extends, members)


# Debian 12's registry predates these. newer_extensions.h declares them to C.
NEWER_COMMANDS: dict[str, list[str]] = {
    "VK_EXT_nested_command_buffer": [],
    "VK_KHR_map_memory2": ["vkMapMemory2KHR", "vkUnmapMemory2KHR"],
    "VK_KHR_maintenance5": ["vkCmdBindIndexBuffer2KHR", "vkGetRenderingAreaGranularityKHR",
                            "vkGetDeviceImageSubresourceLayoutKHR",
                            "vkGetImageSubresourceLayout2KHR"],
    "VK_KHR_maintenance6": ["vkCmdBindDescriptorSets2KHR", "vkCmdPushConstants2KHR",
                            "vkCmdPushDescriptorSet2KHR", "vkCmdPushDescriptorSetWithTemplate2KHR"],
}
NEWER_STRUCTURES = [
    newer_structure("NestedCommandBufferFeaturesEXT", "NESTED_COMMAND_BUFFER_FEATURES_EXT",
                    FEATURES, "VkBool32 nestedCommandBuffer",
                    "VkBool32 nestedCommandBufferRendering",
                    "VkBool32 nestedCommandBufferSimultaneousUse"),
    newer_structure("NestedCommandBufferPropertiesEXT", "NESTED_COMMAND_BUFFER_PROPERTIES_EXT",
                    PROPERTIES, "uint32_t maxCommandBufferNestingLevel"),
    newer_structure("Maintenance5FeaturesKHR", "MAINTENANCE_5_FEATURES_KHR", FEATURES,
                    "VkBool32 maintenance5"),
    newer_structure("Maintenance5PropertiesKHR", "MAINTENANCE_5_PROPERTIES_KHR", PROPERTIES,
                    "VkBool32 earlyFragmentMultisampleCoverageAfterSampleCounting",
                    "VkBool32 earlyFragmentSampleMaskTestBeforeSampleCounting",
                    "VkBool32 depthStencilSwizzleOneSupport", "VkBool32 polygonModePointSize",
                    "VkBool32 nonStrictSinglePixelWideLinesUseParallelogram",
                    "VkBool32 nonStrictWideLinesUseParallelogram"),
    newer_structure("Maintenance6FeaturesKHR", "MAINTENANCE_6_FEATURES_KHR", FEATURES,
                    "VkBool32 maintenance6"),
    newer_structure("Maintenance6PropertiesKHR", "MAINTENANCE_6_PROPERTIES_KHR", PROPERTIES,
                    "VkBool32 blockTexelViewCompatibleMultipleLayers",
                    "uint32_t maxCombinedImageSamplerDescriptorCount",
                    "VkBool32 fragmentShadingRateClampCombinerInputs"),
]

# Vulkan 1.2 repeats these under longer names.
RENAMED = {
    "supportedStages": "subgroupSupportedStages",
    "supportedOperations": "subgroupSupportedOperations",
    "quadOperationsInAllStages": "subgroupQuadOperationsInAllStages",
}
LEVELS = {"VkInstance": "INSTANCE", "VkPhysicalDevice": "PHYSICAL_DEVICE", "VkDevice": "DEVICE",
          "VkQueue": "DEVICE", "VkCommandBuffer": "DEVICE"}


def driver_name(command: str) -> str:
    return "tvk_" + re.sub(r"^vk|(KHR|EXT)$", "", command)


def for_vulkan(elements: list[ET.Element]) -> list[ET.Element]:
    """Leaves out what later registries hold for Vulkan SC alone."""
    return [each for each in elements if "vulkan" in each.get("api", "vulkan").split(",")]


def read_members(structure: ET.Element, prefix: str = "") -> list[Member]:
    members = []
    for member in for_vulkan(structure.findall("member")):
        for comment in member.findall("comment"):
            member.remove(comment)
        name = member.findtext("name", "")
        if name not in ("sType", "pNext"):
            renamed = RENAMED.get(name, name)
            text = " ".join("".join(member.itertext()).split())
            members.append(Member(prefix + name, renamed, text.replace(name, renamed)))
    return members


class Registry:
    def __init__(self, path: Path, extension_names: list[str]) -> None:
        root = ET.parse(path).getroot()
        self._supported = {*CORE_VERSIONS, *extension_names}
        self._types = {each.get("name", ""): each for each in root.findall("types/type")}
        self._commands = {each.get("name") or each.findtext("proto/name", ""): each
                          for each in for_vulkan(root.findall("commands/command"))}
        self.commands: dict[str, Command] = {}
        self.extensions: list[Extension] = []
        self.structures = {each.name: each for each in NEWER_STRUCTURES}
        self.structures[FEATURES] = Structure(
            FEATURES, "VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2", FEATURES,
            read_members(self._types["VkPhysicalDeviceFeatures"], "features."))

        for version in for_vulkan(root.findall("feature")):
            minor = int(version.attrib["number"].split(".")[1])
            if minor < len(CORE_VERSIONS):
                for command in self._require(version):
                    command.minor_version = minor
        definitions = {each.attrib["name"]: each for each in root.findall("extensions/extension")}
        for name in extension_names:
            if name in NEWER_COMMANDS:
                self._add_newer_extension(name)
            else:
                self._add_extension(name, definitions[name])

    def _add_newer_extension(self, name: str) -> None:
        self.extensions.append(Extension(name, 1))
        for command in NEWER_COMMANDS[name]:
            self.commands[command] = Command(driver_name(command), "DEVICE", None, [name])

    def _add_extension(self, name: str, definition: ET.Element) -> None:
        version = next(each.attrib["value"] for each in definition.findall("require/enum")
                       if each.attrib["name"].endswith("_SPEC_VERSION") and "value" in each.attrib)
        self.extensions.append(Extension(name, int(version), definition.get("type") == "instance"))
        for command in self._require(definition):
            if name not in command.extensions:
                command.extensions.append(name)

    def _holds(self, requirement: ET.Element) -> bool:
        condition = requirement.get("depends") or requirement.get("extension") \
            or requirement.get("feature") or CORE_VERSIONS[0]
        return any(all(name.strip("()") in self._supported for name in choice.split("+"))
                   for choice in condition.split(","))

    def _require(self, definition: ET.Element) -> list[Command]:
        """Adds the structures and commands of a version or extension, and returns the commands."""
        commands = []
        for requirement in filter(self._holds, for_vulkan(definition.findall("require"))):
            for each in requirement.findall("type"):
                self._add_structure(each.attrib["name"])
            commands += [self._command(each.attrib["name"])
                         for each in requirement.findall("command")]
        return commands

    def _add_structure(self, name: str) -> None:
        definition = self._types.get(name)
        if definition is None or name in self.structures:
            return
        if "alias" in definition.attrib:
            return self._add_structure(definition.attrib["alias"])
        extends = definition.get("structextends", "").split(",")[0]
        if extends in (FEATURES, PROPERTIES):
            type_name = definition.findall("member")[0].attrib["values"]
            self.structures[name] = Structure(name, type_name, extends, read_members(definition))

    def _command(self, name: str) -> Command:
        target = self._commands[name].get("alias", name)
        definition = self._commands[target]
        level = LEVELS.get(definition.findtext("param/type", ""), "GLOBAL")
        return self.commands.setdefault(name, Command(driver_name(target), level))
