-- One customer's history. The hub holds the business key, and the satellite one row for each version.
-- The credit limit goes from 4000 to 6000 and back. That is three versions, though two share a hashdiff.
select
    hub_customer.customer_no,
    cast(versions.valid_from as date) as valid_from,
    cast(versions.valid_to as date) as valid_to,
    versions.is_current,
    versions.name,
    versions.credit_limit,
    left(lower(hex(versions.hashdiff)), 8) as hashdiff_start
from hub_customer
inner join sat_customer_history as versions on versions.customer_hk = hub_customer.customer_hk
where hub_customer.customer_no = 'C-101'
order by versions.valid_from
