using System.Collections;
using System.Globalization;
using System.Text.RegularExpressions;
using BattleSync.Wire;

namespace BattleSync.Tests.Wire;

/// <summary>Names a message's values as the golden vectors do. It goes by reflection, so it owes nothing to the generated order.</summary>
internal static class FieldWords
{
    public static void Expect(string type, IEnumerable<string> words, Message? message)
    {
        Check.Equal(type, message?.GetType().Name, "the type");
        Check.Same(Sorted(words.Select(Uri.UnescapeDataString)), Sorted(Of("", message).Select(word => word.Substring(1))), type);
    }

    private static IEnumerable<string> Sorted(IEnumerable<string> words) => words.OrderBy(word => word, StringComparer.Ordinal);

    private static IEnumerable<string> Of(string path, object? value) => value switch
    {
        null or false or "" or ICollection { Count: 0 } => [],
        true => [$"{path}=true"],
        string text => [$"{path}={text}"],
        byte[] bytes => [$"{path}={Vectors.Hex(bytes)}"],
        double number => BitConverter.DoubleToInt64Bits(number) is not 0 and var bits ? [$"{path}={bits:x16}"] : [],
        Point point => OfItems(path, [point.X, point.Y, point.Z]),
        Array items => [$"{path}[]={items.Length}", .. OfItems(path, [.. items.Cast<object>()])],
        Record => value.GetType().GetFields().SelectMany(field => Of($"{path}.{WireName(field.Name, value.GetType())}", field.GetValue(value))),
        _ => Convert.ToString(value, CultureInfo.InvariantCulture) is not "0" and var digits ? [$"{path}={digits}"] : [],
    };

    private static IEnumerable<string> OfItems(string path, object[] items) => items.SelectMany((item, i) => Of($"{path}[{i}]", item));

    private static string WireName(string field, Type owner) =>
        field == owner.Name + "Value" ? owner.Name : Regex.Replace(Regex.Replace(field, "Id$", "ID"), @"(?<!\d)\d$", "[$0]");
}
